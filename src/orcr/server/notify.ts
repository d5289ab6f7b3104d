import { spawn } from "node:child_process";
import { once } from "node:events";
import { messageOf } from "../contract/errors.js";
import type { OrcrEvent } from "../contract/events.js";
import type { Roster } from "../features/agents/roster.js";
import type { Settings } from "../system/config/settings.js";
import type { Home } from "../system/home.js";
import { expandHome } from "../system/home.js";
import type { Log } from "../system/log.js";
import { withoutMarkers } from "../system/markers.js";
import { identify, killTree } from "../system/processes.js";
import type { EventLog } from "../system/store/events.js";

const TIME_LIMIT_MS = 30_000;
const MAX_RUNNING = 4;
const MAX_WAITING = 1000;
const KEPT_ERROR_CHARACTERS = 500;

/** Runs the command once, and fails with what went wrong. */
async function runCommand([program = "", ...args]: string[], cwd: string, event: OrcrEvent): Promise<void> {
  const env = { ...withoutMarkers(process.env), ORCR_HOME: cwd };
  const child = spawn(expandHome(program, env), args, { cwd, env, stdio: ["pipe", "ignore", "pipe"] });
  const root = child.pid === undefined ? undefined : identify(child.pid);
  let said = "";
  child.stderr.setEncoding("utf8").on("data", (text) => (said = (said + text).slice(-KEPT_ERROR_CHARACTERS)));
  // It need not read the event.
  child.stdin.on("error", () => {}).end(`${JSON.stringify(event)}\n`);
  const timer = setTimeout(() => {
    said = `it took over ${TIME_LIMIT_MS / 1000} s`;
    void killTree({ roots: root ? [root] : [] });
  }, TIME_LIMIT_MS);
  const [code, signal] = await once(child, "exit").finally(() => clearTimeout(timer));
  if (code === 0) return;
  // Its last words can still be on their way, and a child that it left behind can hold the pipe for ever.
  if (!child.stderr.closed) await once(child.stderr, "close", { signal: AbortSignal.timeout(1000) }).catch(() => {});
  throw new Error(`${signal ?? `exit code ${code}`}: ${said.trim()}`);
}

type AgentEvent = Extract<OrcrEvent, { type: "agent.status" | "agent.updated" }>;

interface NotifyDependencies {
  home: Home;
  settings: Settings;
  events: EventLog;
  log: Log;
  roster: Roster;
}

/** Runs `notify.command` when an agent is blocked or a loop's run fails. The fleet never waits for it. */
export function notify({ events, roster, settings, log, home }: NotifyDependencies): () => void {
  const waiting: OrcrEvent[] = [];
  /** For each blocked agent, the approval that it was last announced with, or its event while that is being filed. */
  const blocked = new Map<string, { approvalId: string | null; held?: AgentEvent }>();
  let running = 0;

  function newsOfAgent(event: AgentEvent): OrcrEvent | undefined {
    const { uuid, status, approval_id: approvalId } = event.agent;
    const before = blocked.get(uuid);
    if (status !== "blocked") return void blocked.delete(uuid);
    const fresh = event.type === "agent.status" ? event : before?.held;
    if (approvalId === null && event.agent.blocked_kind === "permission" && roster.find(uuid)?.asking) {
      return void blocked.set(uuid, { approvalId: before?.approvalId ?? null, held: fresh });
    }
    blocked.set(uuid, { approvalId });
    if (fresh) return { ...fresh, agent: event.agent };
    // An agent can go from one approval to the next without ever being unblocked.
    return before && approvalId !== null && approvalId !== before.approvalId ? event : undefined;
  }

  function newsOf(event: OrcrEvent): OrcrEvent | undefined {
    if (event.type === "agent.status" || event.type === "agent.updated") return newsOfAgent(event);
    if (event.type === "run.status") return ["failed", "timeout"].includes(event.run.status) ? event : undefined;
    if (event.type !== "approval.requested") return undefined;
    // A request for a loop blocks nobody.
    return roster.find(event.uuid)?.asking?.some(({ approvalId }) => approvalId === event.id) ? undefined : event;
  }

  async function work(): Promise<void> {
    running++;
    for (let event = waiting.shift(); event; event = waiting.shift()) {
      const { command } = settings.config.notify;
      if (command.length === 0) continue;
      await runCommand(command, home.root, event).catch((error) =>
        log.warn(`notify.command failed: ${messageOf(error)}`),
      );
    }
    running--;
  }

  return events.listen((heard) => {
    const event = newsOf(heard);
    if (!event) return;
    if (waiting.length >= MAX_WAITING)
      return log.warn(`notify.command is too far behind: event ${event.seq} is dropped.`);
    waiting.push(event);
    if (running < MAX_RUNNING) void work();
  });
}
