// Runs inside pi.
import type { Context, Keybindings } from "./api.js";

const PASTE_START = "\x1b[200~";
/** The keys that orcr presses, by the action that it needs of each. */
const NEEDED = {
  "tui.input.submit": "enter",
  "app.interrupt": "escape",
  "tui.editor.deleteToLineStart": "ctrl+u",
  "tui.editor.deleteCharBackward": "backspace",
};

/** Gives those keys their usual meaning in this process. The user's other keys for the same actions still work. */
function bind(keybindings: Keybindings): void {
  const needed = Object.values(NEEDED);
  const own = Object.entries(keybindings.getUserBindings()).map(([action, keys = []]) => {
    if (!/^(tui\.(input|editor)\.|app\.interrupt|app\.message\.)/.test(action)) return [action, keys];
    const others = [keys].flat().filter((key) => !needed.includes(key.replace("return", "enter")));
    return [action, [...others, ...Object.entries(NEEDED).flatMap(([name, key]) => (name === action ? key : []))]];
  });
  keybindings.setUserBindings(Object.fromEntries(own));
}

export async function keepKeys({ ui }: Context): Promise<void> {
  // Only a component is handed pi's own keybindings, so an empty one is opened and closed.
  const keybindings = await ui.custom<Keybindings>((_tui, _theme, given, done) => {
    done(given);
    return { render: () => [], invalidate() {} };
  });
  bind(keybindings);
  // `/reload` reads the user's file again.
  ui.onTerminalInput((data) => void (data.startsWith(PASTE_START) && bind(keybindings)));
}
