// The cost of an SDK call, how late a loop's run starts, and what a watcher that stops reading costs the server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createOrcr } from "orpc-agent/orcr";
import { measure, report, reportRatio } from "../measure.mjs";
import { withHome } from "../orcr-home.mjs";

const LOOPS = 1000;
const STARTS = 5;
const STALLED = 20;

const ECHO_SERVER = `require("net")
  .createServer((socket) =>
    require("readline").createInterface(socket).on("line", (line) => socket.write(JSON.stringify(JSON.parse(line)) + "\\n")))
  .listen(process.argv[1], () => console.log("listening"))`;

/** Another process that parses each JSON line and sends it back. */
async function startEcho(path) {
  const server = spawn(process.execPath, ["-e", ECHO_SERVER, path], { stdio: ["ignore", "pipe", "inherit"] });
  await once(server.stdout, "data");
  const socket = connect(path);
  let answer;
  createInterface(socket).on("line", (line) => answer(JSON.parse(line)));
  const send = (value) =>
    new Promise((resolve) => {
      answer = resolve;
      socket.write(`${JSON.stringify(value)}\n`);
    });
  return { send, stop: () => socket.destroy() && server.kill() };
}

await withHome({}, async ({ base, client }) => {
  const orcr = createOrcr({ env: client.env });
  for (let i = 0; i < 10; i++) await orcr.agent.run({ name: `a${i}`, agent: "mock", prompt: "hello", cwd: base });
  await orcr.agent.wait("*");
  const listing = await orcr.agent.ls();
  const echo = await startEcho(join(base, "echo.sock"));
  const contenders = { sdk: () => orcr.agent.ls(), same: () => echo.send(listing), tiny: () => echo.send({ id: 1 }) };
  // A server takes some thousands of calls to reach its steady speed.
  await measure(contenders, { rounds: 15, roundMs: 100 });
  const ms = await measure(contenders, { rounds: 31 }).finally(echo.stop);
  reportRatio("The SDK listing ten agents, against a JSON echo of that listing", ms.sdk, ms.same, { atMost: 3 });
  reportRatio("The same, against an echo of 8 bytes", ms.sdk, ms.tiny);
});

await withHome({}, async ({ base, client }) => {
  const orcr = createOrcr({ env: client.env });
  const names = Array.from({ length: LOOPS }, (_, i) => `loop_${i}`);
  for (const name of names) await orcr.loop.create({ name, cron: "0 0 29 2 *", argv: ["true"], cwd: base });

  let latest = 0;
  for (let i = 0; i < STARTS; i++) {
    const { loop } = await orcr.loop.create({ name: `once_${i}`, onceAt: "300ms", argv: ["echo", "here"], cwd: base });
    const lines = [];
    for await (const line of orcr.loop.follow({ name: loop.name })) lines.push(line);
    latest = Math.max(
      latest,
      Date.parse(lines.find(({ source }) => source === "stdout").at) - Date.parse(loop.once_at),
    );
  }
  report("A run's first output after its time, with 1,000 loops (worst of 5)", latest, { atMost: 1000, unit: "ms" });

  /** Makes so many events, and gives the server's CPU time for them and its peak memory so far. */
  async function churn(events) {
    const before = (await orcr.server.status()).resources;
    for (let made = 0; made < events; made += 2 * LOOPS) {
      await Promise.all([orcr.loop.pause({ names }), orcr.loop.resume({ names })]);
    }
    const after = (await orcr.server.status()).resources;
    return { cpuMs: after.cpu_ms - before.cpu_ms, memoryMB: after.peak_memory_mb };
  }

  await churn(40_000);
  const alone = await churn(16_000);
  const watches = [];
  for (let i = 0; i < STALLED; i++) watches.push(await orcr.watch());
  // Until its buffers are full, a watcher is still being served.
  await churn(2000);
  const stalled = await churn(16_000);
  const { memoryMB } = await churn(20_000);
  reportRatio("Server CPU for events with 20 stalled watchers, against none", stalled.cpuMs, alone.cpuMs, {
    atMost: 1.25,
  });
  report("Growth of its peak memory for each of them", (memoryMB - alone.memoryMB) / STALLED, {
    atMost: 1,
    unit: "MB",
  });

  let told = 0;
  for (const watch of watches) {
    try {
      for await (const _ of watch);
    } catch (error) {
      if (error.details?.reason === "watch_cut_off") told++;
    }
  }
  report("Stalled watchers told that they were cut off", told, { atLeast: STALLED, unit: "" });
});
