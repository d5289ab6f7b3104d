import { join } from "node:path";
import type { GcMode, PermissionMode } from "../../contract/agent.js";
import type { Ancestor } from "../../contract/caller.js";
import { isoTime } from "../../contract/duration.js";
import type { Agent } from "../../contract/schemas/agent.js";
import { questionsText } from "../../contract/text.js";
import type { TurnOutcome, Usage } from "../../providers/signal.js";
import type { AcpSettings } from "../../system/config/schema.js";
import type { Home } from "../../system/home.js";
import type { TerminalName } from "../../terminals/terminal.js";
import { type Life, statusOf } from "./lifecycle.js";

export interface Pane {
  /** Also the name of its folder under `run/`. It starts with the agent's UUID. */
  id: string;
  terminal: TerminalName;
  /** Until this is stored, nothing has been typed there, and a new server starts the launch afresh. */
  launched: boolean;
  cursor?: string;
}

export interface TurnEnd {
  state: TurnOutcome;
  /** The answer, or the words of the hook that refused the prompt. */
  text: string | null;
  /** Only in an end that version 0.1 held back. Tokens now go to the turn as they are spent. */
  usage?: Usage[];
}

export interface Worktree {
  /** The repository's shared git folder. */
  repository: string;
  /** It lies outside the agent's data folder, so that removing the data cannot take work with it. */
  folder: string;
  branch: string;
  /** The commit that the branch starts from. Nothing in its history is the agent's work. */
  base: string;
  /** The ref that gives `base` at the launch. */
  start?: string;
  /** The branch that its work lands on. */
  target?: string;
  /** The working tree that it was asked for in, which ignored files are copied from. */
  source?: string;
  /** The working trees that `source` was copied from in turn, if it is a worktree of orcr's. */
  earlierSources?: string[];
  /** No agent asked for it or made its start, so the project's set-up may run outside the sandbox. */
  ownersCode?: boolean;
  /** Set until it is made and set up. Until then it holds nothing of the agent's. */
  unopened?: boolean;
  /** It stays, even when it holds no work, for a task that has yet to check it. */
  awaitsLanding?: boolean;
  /** The files in which orcr has left conflict markers. */
  conflicts?: string[];
  landed?: Landed;
  /** Those from before its agent was resumed, oldest first. */
  earlierLandings?: Landed[];
  /** Where its branch and its `HEAD` were, and the tree of its index. */
  discarded?: { branch?: string; head?: string; staged?: string };
}

/** The branch `target` went from the commit `from` to `commit`. They are the same if the work changed nothing. */
export interface Landed {
  target: string;
  from: string;
  commit: string;
  at: number;
}

/** Oldest first. */
export const landingsOf = ({ earlierLandings = [], landed }: Partial<Worktree> = {}): Landed[] =>
  landed ? [...earlierLandings, landed] : earlierLandings;

/** A dialog that an agent has open. */
export interface PermissionRequest {
  request: string;
  approvalId?: string;
  /** Its approval is no longer pending. */
  settled?: boolean;
  /** It was answered outside orcr, and the program has yet to say by whom. */
  answered?: boolean;
}

/** All that is stored about an agent, as JSON: a new optional field needs no migration. Times are epoch ms. */
export interface AgentRecord {
  uuid: string;
  path: string;
  provider: string;
  cwd: string;
  dataDir: string;
  gc: GcMode;
  permissions: PermissionMode;
  /** Whatever would be asked is refused. */
  unattended?: boolean;
  /** The agent or loop run that asked for it. */
  parent?: { id: string; path: string };
  /** Every agent and run that it descends from, from the top down. */
  above?: Ancestor[];
  worktree?: Worktree;
  loopDataDir?: string;
  launch: {
    bin?: string;
    model?: string;
    effort?: string;
    args?: string[];
    trust?: boolean;
    resume?: string;
    acp?: AcpSettings;
  };
  timeoutMs?: number;
  maxTokens?: number;
  /** What it, and those that spend for it, have used. It is kept only under `maxTokens`. */
  tokens?: number;
  /** Another agent, whose `maxTokens` its tokens count against. */
  spendsFor?: string;
  /** Why its work waits. */
  held?: string;
  /** How often it has been prompted to carry on since its last answer. */
  tries?: number;
  life: Life;
  /** Its place in the queue: lower goes first. */
  order: number;
  pane?: Pane;
  launches: number;
  /** True once it has ended and its processes are gone. Until then it keeps its slot. */
  released: boolean;
  /** How long it may take to exit, when that is not the configured time. */
  graceMs?: number;
  tokenHash?: string;
  sessionId?: string;
  /** Its program cannot carry a conversation on, so a later launch begins a new one. */
  cannotResume?: boolean;
  approvalId?: string;
  /** Its open permission dialogs. It is empty from the last answer until the agent is seen to move on. */
  asking?: PermissionRequest[];
  /** The end that the provider gave the open turn, held back while the user's tuning values are checked. */
  heldEnd?: TurnEnd;
  /** When each attach lease runs out. */
  leases?: Record<string, number>;
  failure?: { message: string; exitCode?: number; screen?: string };
  createdAt: number;
  startedAt?: number;
  statusAt: number;
  detachedAt?: number;
}

export const launchFolderOf = (home: Home, { pane, uuid }: AgentRecord) => join(home.run, pane?.id ?? uuid);
export const isActive = (record: AgentRecord) => record.life.phase !== "ended";
export const holdsSlot = (record: AgentRecord) => record.pane !== undefined && !record.released;
export const isAttached = (record: AgentRecord) => Object.keys(record.leases ?? {}).length > 0;

function blockedDetail({ life: { block }, path, approvalId }: AgentRecord): string | null {
  if (!block) return null;
  if (block.questions) {
    const answers = block.questions.map(() => "TEXT").join(" ");
    return `${questionsText(block.questions)}\nAnswer with: orcr agent answer /${path} ${answers}`;
  }
  const detail = block.detail.trimEnd().replace(/[^.?!]$/, "$&.");
  if (block.retryAt !== undefined) return `${detail} It carries on by itself at ${isoTime(block.retryAt)}.`;
  if (approvalId) return `${detail} Answer with: orcr approval approve ${approvalId}`;
  const retry = block.takesPrompts ? `, or try again with: orcr agent send /${path} PROMPT` : "";
  const trust = block.kind === "trust" ? ", or start it again with --trust" : "";
  return `${detail} Resolve it with: orcr agent attach /${path}${retry}${trust}`;
}

// Records are replaced, never changed, so a view stays right for as long as its record is around.
const views = new WeakMap<AgentRecord, Agent>();

/** What callers see of an agent. */
export function viewOf(record: AgentRecord): Agent {
  // Only those with a pane are worth the memory: the queue can be very long.
  if (!holdsSlot(record)) return buildView(record);
  const view = views.get(record) ?? buildView(record);
  views.set(record, view);
  return view;
}

function buildView(record: AgentRecord): Agent {
  const { life, launch, failure } = record;
  return {
    uuid: record.uuid,
    path: record.path,
    status: statusOf(life),
    agent: record.provider,
    model: launch.model ?? null,
    effort: launch.effort ?? null,
    cwd: record.cwd,
    data_dir: record.dataDir,
    worktree: record.worktree?.folder ?? null,
    branch: record.worktree?.branch ?? null,
    parent_id: record.parent?.id ?? null,
    parent_path: record.parent?.path ?? null,
    gc: record.gc,
    permissions: record.permissions,
    terminal: record.pane?.terminal ?? null,
    session_id: record.sessionId ?? null,
    pending_prompts: life.pending,
    attached: isActive(record) && isAttached(record),
    blocked_kind: life.block?.kind ?? null,
    blocked_detail: blockedDetail(record),
    ...(life.block?.questions && { questions: life.block.questions }),
    ...(isActive(record) && record.held && { held: record.held }),
    ...(life.block?.retryAt !== undefined && { retry_at: isoTime(life.block.retryAt) }),
    approval_id: (isActive(record) && record.approvalId) || null,
    exit_reason: life.exit,
    exit_code: failure?.exitCode ?? null,
    error: failure?.message ?? null,
    last_screen: failure?.screen ?? null,
    created_at: isoTime(record.createdAt),
    started_at: record.startedAt === undefined ? null : isoTime(record.startedAt),
    status_at: isoTime(record.statusAt),
    ended_at: isActive(record) ? null : isoTime(record.statusAt),
  };
}
