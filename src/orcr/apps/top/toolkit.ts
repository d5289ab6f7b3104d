// The build bundles this file with all that it names, so that installing the package does not install the library.
export {
  Editor,
  isKeyRelease,
  ProcessTerminal,
  parseKey,
  type TUI,
  truncateToWidth,
  visibleWidth,
  wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
