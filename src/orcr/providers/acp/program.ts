import type { Environment } from "../../system/markers.js";
import type { LaunchSpec, ProgramFacts } from "../provider.js";

/** Where a program departs from the protocol, or the protocol leaves it a choice. */
export interface Quirks {
  /** The characters that make a prompt a command when they come first. Default: `/`. */
  commandMarks?: string;
  /** The title of its shell call is the command itself. Elsewhere a title may be the model's own words. */
  commandInTitle?: boolean;
  /** It gives a call's whole input before it asks, so an empty one is not waited on. */
  inputFirst?: boolean;
  /** Its token counts are those of the whole session so far. Default: those of one prompt. */
  sumsSession?: boolean;
  /** Its output and total leave out the tokens spent on thought. */
  countsThoughtApart?: boolean;
  /** The hosts that it sends statistics to at any time. The sandbox refuses them without asking. */
  statisticsHosts?: string[];
  /** It sends its own notices and errors as if the model had said them, after `Info: ` and `Error: `. */
  speaksAsModel?: boolean;
  /** It sends a subagent's words as the model's. This key in a call's input marks the call that runs one. */
  subagentKey?: string;
  /** When a hook stops a prompt, it answers with this and the hook's words. */
  refusalMark?: string;
}

/** What a program is given for one launch. What it takes here is not set again through the protocol. */
export interface ProgramSetup {
  args: string[];
  env?: Environment;
  takes?: ("model" | "effort" | "mcpServers")[];
}

/** A program that speaks the Agent Client Protocol on its standard input and output. */
export interface AcpProgram extends ProgramFacts {
  /** The arguments that make it speak the protocol. */
  acp: string[];
  /** The hosts of its model, which the sandbox lets through. */
  hosts: string[];
  /** The hosts that the configuration adds. */
  moreHosts?: string[];
  /** The variables, and the files in its own folder, that may name another address for its model in place of `hosts`. */
  baseUrl?: { variables: string[]; files?: string[] };
  /** The folders that it must write. The first is its own folder. */
  state(env: Environment): string[];
  /** The folders of its settings outside `state`. It may read them, even where they are hidden from other agents. */
  reads?(env: Environment): string[];
  /** What it obeys in its own folder when the user next runs it, and so may not write. A folder ends in `/`. */
  settings?: string[];
  /** As it starts it may write what the sandbox keeps read-only, so it is first started outside, with nothing to do. */
  setsItselfUp?: boolean;
  /** Whether it is known to ask before it changes anything. */
  asksFirst?: boolean;
  /** The variable that names its model, for a program that does not report one. */
  modelVariable?: string;
  quirks?: Quirks;
  /** `file` stores a file that the program can read and not write, and gives its path. */
  setUp?(spec: LaunchSpec, file: (name: string, text: string) => string): ProgramSetup;
}
