import type { PermissionMode } from "../contract/agent.js";
import type { Decision, ToolCall } from "../contract/tool-call.js";
import type { AgentBounds } from "../permissions/bounds.js";
import type { Verdict } from "../permissions/decide.js";
import type { Environment } from "../system/markers.js";
import type { Place } from "../terminals/terminal.js";
import type { Signal } from "./signal.js";

export interface McpServer {
  command: string;
  args: string[];
  /** The names of the agent's variables that the server needs. Values never go on a command line. */
  variables: string[];
}

export interface LaunchSpec extends Pick<AgentBounds, "unattended" | "ownsWorktree" | "sandbox" | "noSandbox"> {
  /** The agent's path. */
  title: string;
  cwd: string;
  /** The one folder besides `cwd` that the agent may edit under `ask`. */
  dataDir: string;
  /** All that the program gets, apart from the terminal's and the provider's own variables. */
  env: Environment;
  permissions: PermissionMode;
  /** Whether to trust `cwd`. Default: the program's own dialog shows as `blocked`. */
  trust?: boolean;
  /** Default: `Provider.program`, looked up in `env.PATH`. */
  bin?: string;
  model?: string;
  effort?: string;
  args?: readonly string[];
  /** Added to the user's own servers. Their tools need no approval in any mode: they govern themselves. */
  mcpServers?: Record<string, McpServer>;
  /** The `sessionId` of a conversation to carry on. */
  resume?: string;
  /** How long a program that reports its work as data may say nothing in a turn. Default: five minutes. */
  maxSilenceMs?: number;
}

export interface Listener {
  /** The cursor of the last batch that was stored. Default: from the launch. */
  cursor?: string;
  /** Store the cursor with the signals' effects, in one transaction, and each signal is seen exactly once. */
  onSignals(signals: Signal[], cursor: string): void;
  /**
   * Decides every tool call, in every mode, before it runs, and once more if the program then asks about it. `ask`
   * makes the call a `permission` signal. If it throws, the call is refused. Default: the mode alone decides.
   */
  gate?(call: ToolCall): Verdict | Promise<Verdict>;
  /** A fault in reading signals, or one thrown by `onSignals`. The batch is offered again with the next event. */
  onError(error: unknown): void;
}

/** A look at the agent, for deciding a turn's end by the tuning values. */
export interface Observation {
  activity: "working" | "idle" | "blocked";
  /** Differs whenever the transcript has changed. */
  transcriptVersion: string;
  /** The answer to the latest prompt so far. Never an earlier prompt's. */
  answer?: string;
}

/** For a provider that reads a screen, where a turn can end with no signal. */
export interface TurnObserver {
  /** Costs a call to the terminal, so poll it only while a turn is open. */
  observe(): Promise<Observation>;
  /** Tells the session that the open turn was ended by the tuning values, so that the next prompt opens a new one. */
  abandonTurn(): void;
}

/** The link to one launched agent. It holds no timer while the agent is idle. */
export interface AgentSession {
  /**
   * Types the prompt, and resolves once its `prompt` signal has been handed over. Call it after `ready`, one at a time,
   * and in an open turn only to steer. It never answers a dialog: it waits for the dialog to go. Calling it again with
   * the same `id`, as after a crash, never submits twice. A `raw` command that starts no turn gives `prompt` and an
   * empty `turn_closed`. Fails with `not_delivered`.
   */
  deliver(prompt: { id: string; text: string; raw?: boolean }): Promise<void>;
  /** Cuts the open turn short; a `turn_closed` follows. Does nothing to an idle agent. */
  interrupt(): Promise<void>;
  /** Answers a `permission` signal. False if the request waits no longer. */
  answer(request: string, decision: Decision): Promise<boolean>;
  /**
   * Answers the `questions` of a block that takes no prompts: for each, the choices picked or the user's own words.
   * False if they wait no longer, or only in the pane.
   */
  answerQuestions?(answers: string[][]): Promise<boolean>;
  /**
   * Says whether deny rules apply to this agent. While no server is connected, a guarded agent's tool calls wait for
   * one; an unguarded agent's go by its mode alone. Default: unguarded. It is remembered across connections.
   */
  guard(guarded: boolean): void;
  /** Says whether someone is attached. A program that hides its dialog while orcr waits for an answer then shows it. */
  attend(attended: boolean): void;
  /** Absent where the signals tell of every turn's end. */
  readonly observer?: TurnObserver;
  /**
   * Asks the program to exit, waits up to `graceMs` for that, ends its whole process tree and closes the pane. No
   * signal comes after the call. It is safe at any stage, and more than once.
   */
  stop(options: { graceMs: number }): Promise<void>;
  /** Stops listening, and leaves the agent running. */
  disconnect(): void;
}

/** What is known of an agent program, however orcr talks to it. */
export interface ProgramFacts {
  /** The provider's name. */
  readonly name: string;
  /** The command that it runs. */
  readonly program: string;
  /** The command that installs the program. */
  readonly install?: string;
  /** The version that the live tests run. */
  readonly testedVersion?: string;
  /** Matches the path of the program, or of its script, in a process that orcr did not start. */
  readonly runsAs?: RegExp;
  /** Where the program looks for the user's skills, if it has any. */
  skillFolder(env: Environment): string | undefined;
}

/** Something that runs turns and reports signals. */
export interface Provider extends ProgramFacts {
  /** Why it cannot be held to `mode` where there is no sandbox, if it cannot. `fault` says why there is none. */
  needsSandbox?(mode: PermissionMode, fault: string): string | undefined;
  /** The program's full path. Fails with `integration_missing`, saying how to install it. */
  locate(env: Environment, bin?: string): string;
  /** Starts the program in a new pane, with no prompt. Fails with a `ProviderError` or a `TerminalError`. */
  launch(place: Place, spec: LaunchSpec): Promise<void>;
  /** Follows a launch, made by this process or an earlier one. If its pane is gone or never opened, `lost` comes. */
  connect(place: Place, listener: Listener): AgentSession;
}

export type ProviderFault = "integration_missing" | "unsupported" | "not_delivered";

export class ProviderError extends Error {
  override readonly name = "ProviderError";

  constructor(
    readonly fault: ProviderFault,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
