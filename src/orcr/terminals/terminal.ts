import type { TERMINAL_NAMES } from "../contract/agent.js";

/** The keys that orcr presses. Each terminal spells them in its own way. */
export type Key = "enter" | "escape" | "backspace" | "up" | "down" | `${"ctrl" | "alt"}+${string}`;

export type TerminalName = (typeof TERMINAL_NAMES)[number];

export interface PaneSpec {
  /** Chosen by the caller before the pane exists, so that a crash cannot leave a pane that nobody can name. */
  id: string;
  /** What a person sees as the pane's name. */
  title: string;
  /** Run with no shell. It is short and holds no secret. */
  argv: string[];
  /** An existing folder. */
  cwd: string;
}

/**
 * The panes of one orcr home. Panes outlive the process that opened them, and are named by `PaneSpec.id`
 * (`[A-Za-z0-9_-]+`) from any process.
 *
 * A terminal is asked for little. The exact environment, the exit code, the last screen, the exit event and the end of
 * the process tree all come from the wrapper that `startProgram` runs in the pane.
 */
export interface Terminal {
  readonly name: TerminalName;
  /** Variables that the terminal sets in a pane and that the program keeps, such as `TERM`. */
  readonly paneVariables: readonly string[];
  /** Gives the terminal's version without starting anything. Fails with a `TerminalError` if it cannot be used. */
  version(): Promise<string>;
  /** Starts the terminal's own server if need be, with none of this process's secrets. */
  open(spec: PaneSpec): Promise<void>;
  /** The ids of the open panes; none if the terminal's server is not running. */
  list(): Promise<string[]>;
  /** Pastes each piece as one bracketed paste, byte for byte, and then presses `keys`. */
  paste(id: string, pieces: readonly string[], keys?: readonly Key[]): Promise<void>;
  press(id: string, keys: readonly Key[]): Promise<void>;
  /** The visible text. */
  screen(id: string): Promise<string>;
  /** The command that shows the pane in the caller's own terminal. Run it without `withoutMarkers`' variables. */
  attachArgv(id: string, options: { takeover: boolean }): Promise<string[]>;
  /** Does nothing if the pane is already gone. */
  close(id: string): Promise<void>;
}

export type TerminalFault =
  "terminal_missing" | "herdr_unreachable" | "unsupported_version" | "config_invalid" | "pane_gone" | "failed";

export class TerminalError extends Error {
  override readonly name = "TerminalError";

  constructor(
    readonly fault: TerminalFault,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export const isGone = (error: unknown) => error instanceof TerminalError && error.fault === "pane_gone";

/** For a `catch` where a pane that is gone is no failure. */
export function unlessGone(error: unknown): undefined {
  if (!isGone(error)) throw error;
}

/** Where one launch of a program lives. Everything about it can be found again from these three values. */
export interface Place {
  terminal: Terminal;
  /** The pane's id. */
  id: string;
  /** A private folder for this launch alone, made on launch. It lies outside the folders that the agent may edit. */
  dir: string;
}
