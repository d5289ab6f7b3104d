import { mkdirSync, writeFileSync } from "node:fs";
import type { AgentRuntime } from "../../core/index.js";
import type { AgentStore } from "../../stores/types.js";
import { VERSION } from "../../version.js";
import { messageOf } from "../contract/errors.js";
import { Fleet } from "../features/agents/fleet.js";
import { Inbox } from "../features/approvals/inbox.js";
import { Loops } from "../features/loops/loops.js";
import { Settings } from "../system/config/settings.js";
import { type Home, socketPath } from "../system/home.js";
import { Log } from "../system/log.js";
import { EventLog } from "../system/store/events.js";
import { Store } from "../system/store/store.js";
import { readConfig } from "./configuration.js";
import { dispatch } from "./dispatch.js";
import { MIGRATIONS } from "./migrations.js";
import { createRuntime } from "./runtime.js";
import { SERVICES, type Stop } from "./services.js";
import { listen } from "./socket.js";
import { handOver } from "./spawn.js";

/** All the parts of one running server. Procedures get it as `context.server`. */
export class Server {
  readonly version = VERSION;
  readonly settings: Settings;
  readonly log: Log;
  readonly store: Store;
  readonly events: EventLog;
  readonly fleet: Fleet;
  readonly loops: Loops;
  /** Set by `start`, before any service runs. */
  runtime!: AgentRuntime;
  /** The runtime's approvals and audit trail. */
  records!: AgentStore;
  readonly inbox: Inbox;
  readonly #stops: Stop[] = [];
  #stopping = false;

  constructor(readonly home: Home) {
    for (const folder of [home.logs, home.data, home.run]) mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.settings = new Settings(() => readConfig(home, process.env));
    this.log = new Log(home, this.settings.config.logs);
    // SQLite would make it readable by all. Its journal takes the same mode.
    writeFileSync(home.store, "", { flag: "a", mode: 0o600 });
    this.store = new Store(home.store, MIGRATIONS);
    this.events = new EventLog(this.store);
    this.fleet = new Fleet(home, this.settings, this.store, this.events, this.log);
    this.log.onError = () => this.fleet.disk.check();
    // A new server takes up every step that a failed write cut short, just as it does after a crash.
    this.fleet.disk.onRecovery = () => void this.stop({ restart: true });
    this.inbox = new Inbox(this);
    this.loops = new Loops(this.fleet);
  }

  async start(): Promise<void> {
    ({ runtime: this.runtime, records: this.records } = await createRuntime(this));
    for (const service of SERVICES) {
      const stop = await service(this);
      if (stop) this.#stops.unshift(stop);
    }
    const socket = await listen(socketPath(this.home), (...call) => dispatch(this, ...call));
    this.#stops.unshift(socket.close);
    this.log.info(`orcr ${this.version} started as process ${process.pid}`);
    for (const warning of this.settings.warnings) this.log.warn(warning);
  }

  reload(): void {
    try {
      this.settings.reload();
    } catch (error) {
      this.log.warn(`The configuration was not reloaded: ${messageOf(error)}`);
      throw error;
    }
    const { warnings, config } = this.settings;
    this.log.setLimits(config.logs);
    this.log.info("The configuration was reloaded");
    for (const warning of warnings) this.log.warn(warning);
    this.events.add({ type: "config.reloaded", warnings });
  }

  /** Ends this process, and leaves the agents running. */
  async stop({ restart = false } = {}): Promise<void> {
    if (this.#stopping) return;
    this.#stopping = true;
    // Closing the records writes out the audit events that wait, and gives up in time if it cannot.
    for (const stop of [...this.#stops, () => this.records.close(), () => this.store.close()]) {
      try {
        await stop();
      } catch (error) {
        this.log.error("stopping", error);
      }
    }
    this.log.info("The server stopped");
    await this.log.close();
    if (restart) handOver(this.home);
    process.exit(0);
  }
}

export async function startServer(home: Home): Promise<Server> {
  const server = new Server(home);
  // Every change is a transaction, so a stray fault in one agent's handling need not end the service for all.
  process.on("uncaughtException", (error) => server.log.error("unexpected fault", error));
  process.on("SIGHUP", () => {
    try {
      server.reload();
    } catch {
      // It is in the log, and the old configuration stands.
    }
  });
  await server.start();
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => void server.stop());
  return server;
}
