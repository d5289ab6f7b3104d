import { spawn } from "node:child_process";
import { once } from "node:events";
import { messageOf } from "../contract/errors.js";
import type { Agents } from "../features/agents/agents.js";
import type { Settings } from "../system/config/settings.js";
import type { Home } from "../system/home.js";
import { expandHome } from "../system/home.js";
import type { Log } from "../system/log.js";
import { withoutMarkers } from "../system/markers.js";
import { identify, killTree } from "../system/processes.js";
import type { EventLog } from "../system/store/events.js";
import type { Store } from "../system/store/store.js";
import { noticer, withAnswer } from "./notices.js";

const TIME_LIMIT_MS = 30_000;
const MAX_RUNNING = 4;
const MAX_WAITING = 10_000;
const KEPT_ERROR_CHARACTERS = 500;

/** The events that wait for the command. One stays until the command has ended, so a restart loses none. */
export const NOTICES_TABLE = "CREATE TABLE notices (id INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL)";

/** Runs the command once, and fails with what went wrong. */
async function runCommand([program = "", ...args]: string[], cwd: string, notice: string): Promise<void> {
  const env = { ...withoutMarkers(process.env), ORCR_HOME: cwd };
  const child = spawn(expandHome(program, env), args, { cwd, env, stdio: ["pipe", "ignore", "pipe"] });
  const root = child.pid === undefined ? undefined : identify(child.pid);
  let said = "";
  child.stderr.setEncoding("utf8").on("data", (text) => (said = (said + text).slice(-KEPT_ERROR_CHARACTERS)));
  // It need not read the event.
  child.stdin.on("error", () => {}).end(`${notice}\n`);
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

interface NotifyDependencies {
  home: Home;
  settings: Settings;
  store: Store;
  events: EventLog;
  log: Log;
  agents: Agents;
}

/** Runs `notify.command` for each event that `notify.on` picks. The fleet never waits for it. */
export function notify({ events, agents, settings, store, log, home }: NotifyDependencies): () => void {
  const noticeOf = noticer(agents);
  let [taken, running, isStopped] = [0, 0, false];

  const next = () =>
    isStopped
      ? undefined
      : store.get<{ id: number; record: string }>("SELECT * FROM notices WHERE id > ? ORDER BY id LIMIT 1", taken);

  async function work(): Promise<void> {
    running++;
    try {
      for (let notice = next(); notice; notice = next()) {
        taken = notice.id;
        const { command } = settings.config.notify;
        if (command.length > 0) {
          await runCommand(command, home.root, notice.record).catch((error) =>
            log.warn(`notify.command failed: ${messageOf(error)}`),
          );
        }
        if (!isStopped) store.run("DELETE FROM notices WHERE id = ?", notice.id);
      }
    } finally {
      running--;
    }
  }

  function wake(): void {
    if (running < MAX_RUNNING) work().catch((error) => log.error("notifying", error));
  }

  events.onAdd((event) => {
    const notice = noticeOf(event);
    const { command, on } = settings.config.notify;
    if (!notice || command.length === 0 || !on.includes(notice.on)) return;
    const waiting = store.get<{ count: number }>("SELECT count(*) AS count FROM notices")?.count ?? 0;
    if (waiting >= MAX_WAITING) return log.warn(`notify.command is too far behind: event ${event.seq} is dropped.`);
    store.run("INSERT INTO notices (record) VALUES (?)", JSON.stringify(withAnswer(agents, notice)));
    store.afterCommit(wake);
  });
  wake();
  return () => {
    isStopped = true;
  };
}
