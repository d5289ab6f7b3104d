import type { BlockedKind } from "../contract/agent.js";
import type { Question } from "../contract/schemas/agent.js";
import type { ToolCall } from "../contract/tool-call.js";
import type { Environment } from "../system/markers.js";
import type { Key, Place } from "../terminals/terminal.js";
import type { LaunchSpec, ProgramFacts } from "./provider.js";
import type { Decider, Usage } from "./signal.js";

/** What a hook is given. Claude Code and Codex share this shape, and orcr's own plug-ins copy it. */
export interface HookPayload {
  hook_event_name: string;
  session_id?: string;
  transcript_path?: string | null;
  cwd?: string;
  prompt_id?: string;
  turn_id?: string;
  prompt?: string;
  last_assistant_message?: string | null;
  /** Set when the event comes from a subagent. */
  agent_id?: string;
  tool_name?: string;
  tool_input?: Record<string, unknown>;
  tool_use_id?: string;
  /** Set on a request that only orcr can answer. */
  no_dialog?: boolean;
  /** Set by orcr on a request about a command that it has sent to the sandbox. */
  sandbox_entry?: string;
}

/** What a line of a transcript means. */
export type TranscriptRecord =
  /** What follows belongs to this turn. `queued` marks a prompt that was typed during the one before. */
  | { type: "turn"; id: string; queued?: boolean }
  /** A prompt has reached the model. What was said before does not answer it. */
  | { type: "prompt" }
  /** A prompt that was typed during the turn has joined it. */
  | { type: "absorbed" }
  /** A hook stopped the prompt, or the work on it, and nothing follows. `at` is the time, for a record that bears no turn's id. */
  | { type: "refused"; words: string; at?: number }
  /** A hook stopped the work at a tool call. The turn is refused once the program has closed it. */
  | { type: "stopped"; words: string }
  | { type: "text"; message: string; text: string }
  /** This message, or else the latest, goes on to call a tool. */
  | { type: "call"; message?: string }
  /** The agent asks the user something, and does not wait for the reply. */
  | { type: "question"; text: string; questions?: Question[] }
  /** Part of the answer. When the turn has ended, a dialog that no hook announces asks whether to carry it out. */
  | { type: "plan"; message: string; text: string }
  /** A repeat for the same message replaces the one before. `at` and `agent` tell a subagent's own from copies. */
  | { type: "usage"; message: string; usage: Usage; at?: number; agent?: string }
  /** The call has passed every check, and runs. */
  | { type: "started"; call: string }
  /** `by` is who decided, if the transcript says. */
  | { type: "result"; call: string; refused: boolean; by?: Decider }
  /** `subagents` is how many will still report back, each with a further turn. */
  | { type: "completed"; text?: string; subagents?: number }
  | { type: "interrupted" }
  /** `cutOff` says that a limit or a filter stopped the model, so that what it had said is the start of its answer. */
  | { type: "failed"; kind: BlockedKind; detail: string; cutOff?: boolean };

export type View =
  /** Neither a dialog nor a box that takes prompts. `leave` is the key that closes a search, a viewer or the like. */
  | { shows: "nothing"; leave?: Key }
  /** For a plan, or a trust dialog that no flag can answer, `accept` is the next key on the way to yes. */
  | { shows: "dialog"; kind: BlockedKind; detail: string; accept?: Key }
  /** `approved` says that the screen shows a yes to the last dialog, or its command running. */
  | { shows: "input"; draft: boolean; working: boolean; approved?: boolean };

/** Where a running program keeps its conversation, and the folder that it started in. */
export interface Whereabouts {
  transcript?: string;
  cwd?: string;
}

/** How far a conversation has got. `reading` is set once the transcript has shown the open turn. */
export interface Progress extends Whereabouts {
  sessionId?: string;
  turn?: { ids: string[]; reading?: string };
}

/** What orcr says to a waiting hook. `pass` leaves the matter to the program. */
export type Reply =
  /** `sandbox` is where a command is to run, and `input` what the call must be given for that. */
  { say: "allow" | "ask" | "pass"; sandbox?: true; input?: Record<string, unknown> } | { say: "deny"; reason: string };

/** `gate` comes before every tool call, and `ask` when the program wants a person's word. Both wait for a reply. */
export type WaitingHook = "gate" | "ask";

export interface Preparation {
  bin: string;
  spec: LaunchSpec;
  dir: string;
  /** The shell command that hands its standard input to orcr. */
  hook(kind: WaitingHook | "note"): string;
}

/** All that is particular to one program whose screen orcr reads. `createProvider` makes a provider of it. */
export interface Driver extends ProgramFacts {
  /** The whole command line, and the variables to add. */
  prepare(launch: Preparation): Promise<{ argv: string[]; env?: Environment }>;

  /** Whether, besides showing its input box, it must fire its `SessionStart` hook, which proves that hooks are on. */
  announcesStart: boolean;
  /** Whether a prompt typed mid-turn may get a turn of its own after the open one. */
  queuesPrompts?: boolean;
  /** Whether the program wrote this prompt to itself, to hear of background work. */
  isNotification?(prompt: string): boolean;
  read(line: string): TranscriptRecord[];
  /** Whether a command that asks the model, such as `/compact`, is recorded as a turn with no prompt. */
  recordsCommands?: boolean;
  /** Text that is in every line that records a refused prompt under no turn's id. */
  refusalMark?: string;
  /** For a program whose transcript leaves a refused prompt out: the hook's words, if the screen ends with a refusal. */
  refusalOnScreen?(screen: string): string | undefined;
  /**
   * Whether a prompt goes back to the input box, with no record, when it is interrupted before the model's first word
   * or is refused in the middle of a turn.
   */
  returnsPrompts?: boolean;
  /** A subagent's own transcript, once it is there. `near` is the transcript that its first hook named. */
  findSubagentTranscript?(near: string, agent: string): string | undefined;
  /** Whether the user's settings may hold a hook that answers requests for permission. When in doubt, true. */
  mayHavePermissionHook?(where: Whereabouts): boolean;
  view(screen: string): View;
  /**
   * Whether the program's own records show it at work on the open turn. A screen need not: its spinner goes while an
   * answer streams in, and its hint goes when the box holds a draft or the window is narrow.
   */
  isBusy?(progress: Progress): boolean | undefined;
  /** Whether its screen trails its work, and so can flash the dialog of a call that has been allowed, or has ended. */
  screenLags?: boolean;

  /** Puts `text` in the empty input box so that it stays text, and submits it. */
  type(text: string, place: Place): Promise<void>;
  /**
   * Empties the input box, and must be harmless in one that is already empty. It gives `empty` if it has made sure:
   * whatever the box then shows is a hint.
   */
  clear(place: Place): Promise<unknown>;
  /** The keys that submit the input box. Default: Enter. */
  submitKeys?(dir: string): Key[];
  /** The keys that cut a turn short. Default: Escape. */
  interruptKeys?(dir: string): Key[];
  /** Whether orcr's plug-in heeds `requestInterrupt`. Those keys are then pressed only if the turn goes on. */
  pluginInterrupts?: boolean;

  toolCall(tool: string, input: Record<string, unknown>, cwd: string, transcript?: string): ToolCall;
  /** Whether its commands run in the sandbox unless they carry a pass. Otherwise each is rewritten to enter it. */
  sandboxesByDefault?: boolean;
  /** What a question's waiting hook is told: for each question, the choices picked or the user's own words. */
  answerReply(call: ToolCall, answers: string[][]): unknown;
  /** Whether the call is a question whose dialog no hook announces, so that it has to wait in the gate's. */
  asksAtGate?(call: ToolCall): boolean;
  /** Whether hooks of the user's or the project's can say yes to its permission dialogs. */
  hooksAnswerDialogs?: boolean;
  /**
   * Set for a program that shows no dialog while a hook waits, and that a gate cannot make ask. These keys answer its
   * dialog once the hook has been let go.
   */
  dialogKeys?: { allow: Key[]; deny: Key[] };
  reply(hook: WaitingHook, reply: Reply): unknown;
}
