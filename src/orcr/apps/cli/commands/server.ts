import { once } from "node:events";
import type { Client } from "../../../client/client.js";
import { stateConflict } from "../../../contract/errors.js";
import { RESTART_CODE, spawnServer } from "../../../server/spawn.js";
import { command } from "../command.js";
import { note, table, warn } from "../output.js";

async function serveInForeground(client: Client): Promise<undefined> {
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
  options: { foreground: { help: "Stay until the server stops, as a service manager expects" } },
  examples: ["orcr server start", "orcr server start --foreground"],
  async run({ client, options }) {
    const running = await client.connectIfRunning();
    running?.socket.destroy();
    if (options.foreground) return serveInForeground(client);
    const status = await client.call("server.status", {});
    const text = `The server ${running ? "is already running" : "started"} as process ${status.pid}.`;
    return { result: { ...status, started: !running }, text };
  },
});

export const stop = command({
  examples: ["orcr server stop"],
  async run({ client }) {
    const connection = await client.connectIfRunning();
    if (!connection) return { result: { stopped: false }, text: "No server is running." };
    const gone = new Promise((resolve) => connection.socket.once("close", resolve));
    const result = (await connection.request(client.frame("server.stop", {}))) as { pid: number };
    connection.socket.ref();
    await gone;
    return { result: { ...result, stopped: true }, text: "The server stopped. Its agents keep running." };
  },
});

export const status = command({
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
  examples: ["orcr server reload"],
  async run({ client }) {
    const running = await client.connectIfRunning();
    running?.socket.destroy();
    const result = await client.call("server.reload", {});
    // A server that this command started has reported them already.
    if (running) result.warnings.forEach(warn);
    return { result, text: "The configuration was reloaded." };
  },
});
