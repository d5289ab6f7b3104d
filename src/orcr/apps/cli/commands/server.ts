import { once } from "node:events";
import type { Client } from "../../../client/client.js";
import { ensureServer, stopServer } from "../../../client/local/server.js";
import { stateConflict } from "../../../contract/errors.js";
import { RESTART_CODE, spawnServer } from "../../../server/spawn.js";
import { ensurePrivateFolder } from "../../../system/home.js";
import { command } from "../command.js";
import { note, table, warn } from "../output.js";

async function serveInForeground(client: Client): Promise<undefined> {
  ensurePrivateFolder(client.home.root);
  const { child, started, warnings } = await spawnServer(client.home, client.env, { foreground: true });
  if (!started) throw stateConflict("server_running", "A server is already running. Stop it with: orcr server stop");
  // Before the note, since whoever reads that may signal at once.
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  warnings.forEach(warn);
  note(`Serving ${client.home.root} as process ${child.pid}. The log is ${client.home.serverLog}.`);
  const [code] = await once(child, "exit");
  if (code === RESTART_CODE) return serveInForeground(client);
  process.exitCode = code ?? 1;
}

export const start = command({
  name: "server start",
  summary: "Start the server; any other command does so when it needs one",
  options: { foreground: { help: "Stay until the server stops, as a service manager expects" } },
  examples: ["orcr server start", "orcr server start --foreground"],
  async run({ client, options }) {
    if (options.foreground) return serveInForeground(client);
    const result = await ensureServer(client);
    return {
      result,
      text: `The server ${result.started ? "started" : "is already running"} as process ${result.pid}.`,
    };
  },
});

export const stop = command({
  name: "server stop",
  summary: "Stop the server, and leave the agents running",
  examples: ["orcr server stop"],
  async run({ client }) {
    const result = await stopServer(client);
    return { result, text: result.stopped ? "The server stopped. Its agents keep running." : "No server is running." };
  },
});

export const status = command({
  name: "server status",
  summary: "Show the server and count its agents",
  examples: ["orcr server status --json"],
  async run({ client }) {
    const result = await client.call("server.status", {});
    const counts = Object.entries(result.counts).filter(([name, count]) => count > 0 && name !== "live");
    const text = table([
      ["process", String(result.pid)],
      ["version", result.version],
      ["home", result.home],
      ["terminal", result.terminal],
      ["agents", counts.map(([name, count]) => `${count} ${name}`).join(", ") || "none"],
      ...result.warnings.map((warning) => ["warning", warning]),
    ]);
    return { result, text };
  },
});

export const reload = command({
  name: "server reload",
  summary: "Apply config.json",
  examples: ["orcr server reload"],
  async run({ client }) {
    const running = await client.isRunning();
    const result = await client.call("server.reload", {});
    // A server that this command started has reported them already.
    if (running) result.warnings.forEach(warn);
    return { result, text: "The configuration was reloaded." };
  },
});
