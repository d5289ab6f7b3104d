import { basename } from "node:path";
import { getProvider, providerNames } from "../../../providers/index.js";

const LAUNCHER = /^(node|nodejs|bun|sh|bash|dash|zsh)$/;

/** The provider whose program this command line runs, directly or as a script. */
export function providerOf([program = "", ...args]: readonly string[]): string | undefined {
  // What follows a shell's `-c` is a command, which has a process of its own.
  const script = args.find((word) => !word.startsWith("-") || /^-\w*c$/.test(word));
  const name = LAUNCHER.test(basename(program)) ? (script ?? "") : program;
  return providerNames.find((provider) => getProvider(provider)?.runsAs?.test(name));
}
