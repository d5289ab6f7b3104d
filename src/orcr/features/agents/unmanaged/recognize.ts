import { basename } from "node:path";

const LAUNCHER = /^(node|nodejs|bun|sh|bash|dash|zsh)$/;
const PROGRAMS = {
  claude: /(^|\/)claude(\.exe)?$|\/@anthropic-ai\/claude-code\/cli\.js$|\/claude\/versions\/[\d.]+$/,
  codex: /(^|\/)codex(\.js)?$/,
  opencode: /(^|\/)\.?opencode(\.exe)?$/,
  pi: /(^|\/)pi$|\/pi-coding-agent\/dist\/cli\.js$/,
};

/** The provider whose program this command line runs, directly or as a script. */
export function providerOf([program = "", ...args]: readonly string[]): string | undefined {
  // What follows a shell's `-c` is a command, which has a process of its own.
  const script = args.find((word) => !word.startsWith("-") || /^-\w*c$/.test(word));
  const name = LAUNCHER.test(basename(program)) ? (script ?? "") : program;
  return Object.entries(PROGRAMS).find(([, pattern]) => pattern.test(name))?.[0];
}
