import { mkdirSync, writeFileSync } from "node:fs";
import { VERSION } from "../../version.js";
import { messageOf } from "../contract/errors.js";
import { Settings } from "../system/config/settings.js";
import type { Home } from "../system/home.js";
import { socketPath } from "../system/home.js";
import { Log } from "../system/log.js";
import { Disk } from "../system/store/disk.js";
import { EventLog } from "../system/store/events.js";
import { Store } from "../system/store/store.js";
import { readConfig } from "./configuration.js";
import type { Stopper } from "./features.js";
import { wireFeatures } from "./features.js";
import { MIGRATIONS } from "./migrations.js";
import { openRecords } from "./runtime.js";
import { listen } from "./socket.js";
import { handOver } from "./spawn.js";
/** Opens the home, starts the features and serves the socket. Gives the configuration's warnings. */
export async function startServer(home: Home): Promise<string[]> {
  for (const folder of [home.logs, home.data, home.run]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const settings = new Settings(() => readConfig(home, process.env));
  const log = new Log(home, settings.config.logs);
  // SQLite would make it readable by all. Its journal takes the same mode.
  writeFileSync(home.store, "", { flag: "a", mode: 0o600 });
  const store = new Store(home.store, MIGRATIONS);
  const events = new EventLog(store);
  const disk = new Disk(home);
  /** Run from first to last, which is the reverse of how their parts were started. */
  const stoppers: Stopper[] = [() => store.close()];
  let isStopping = false;

  function reload(): void {
    try {
      settings.reload();
    } catch (error) {
      log.warn(`The configuration was not reloaded: ${messageOf(error)}`);
      throw error;
    }
    const { warnings, config } = settings;
    log.setLimits(config.logs);
    log.info("The configuration was reloaded");
    for (const warning of warnings) log.warn(warning);
    events.add({ type: "config.reloaded", warnings });
  }

  /** Ends this process, and leaves the agents running. */
  async function stop({ restart = false } = {}): Promise<void> {
    if (isStopping) return;
    isStopping = true;
    for (const stopper of stoppers) {
      try {
        await stopper();
      } catch (error) {
        log.error("stopping", error);
      }
    }
    log.info("The server stopped");
    await log.close();
    if (restart) handOver(home);
    process.exit(0);
  }

  log.onError = () => disk.check();
  // A new server takes up every step that a failed write cut short, just as it does after a crash.
  disk.onRecovery = () => void stop({ restart: true });
  // Every change is a transaction, so a stray fault in one agent's handling need not end the service for all.
  process.on("uncaughtException", (error) => log.error("unexpected fault", error));
  process.on("SIGHUP", () => {
    try {
      reload();
    } catch {
      // It is in the log, and the old configuration stands.
    }
  });

  const records = await openRecords(home.records);
  // Closing the records writes out the audit events that wait, and gives up in time if it cannot.
  stoppers.unshift(() => records.close());
  const { starters, handle } = wireFeatures({ home, settings, log, store, events, disk, records, reload, stop });
  for (const start of starters) stoppers.unshift(await start());
  stoppers.unshift((await listen(socketPath(home), handle)).close);
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => void stop());
  log.info(`orcr ${VERSION} started as process ${process.pid}`);
  for (const warning of settings.warnings) log.warn(warning);
  return settings.warnings;
}
