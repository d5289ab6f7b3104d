// `orcr top` in a real terminal, with 200 agents: 8 running and the rest queued.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openViewer } from "../../test/orcr/top/viewer.mjs";
import { report } from "../measure.mjs";
import { ORCR, TMUX, withHome } from "../orcr-home.mjs";

const [AGENTS, EVENTS, IDLE_MS] = [200, 40, 20_000];

async function until(check) {
  for (const deadline = Date.now() + 30_000; !(await check()); await sleep(1)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${check}`);
  }
}

await withHome({ config: { concurrency: { max: 8 } } }, async ({ base, env, client }) => {
  const run = async (path) => (await client.call("agent.run", { path, agent: "mock", cwd: base })).agent;
  for (let n = 0; n < AGENTS; n++) await run(n === 0 ? "first" : `team_${n % 10}/agent_${n}`);

  // On a signal, the viewer writes down the processor time that it has used.
  const [probe, used] = [join(base, "probe.cjs"), join(base, "used")];
  const record = `require("fs").appendFileSync("${used}", JSON.stringify(process.cpuUsage()) + "\\n")`;
  writeFileSync(probe, `process.on("SIGUSR2", () => ${record})`);
  const viewer = openViewer(TMUX, env, `exec "${process.execPath}" -r "${probe}" "${ORCR}" top`, {
    width: 160,
    height: 50,
  });
  try {
    await until(() => viewer.screen().includes("8 idle"));
    const delays = [];
    for (let n = 0; n < EVENTS; n++) {
      const name = `event_${n}_x`;
      const { created_at } = await run(name);
      await until(() => viewer.screen().includes(name));
      delays.push(Date.now() - Date.parse(created_at));
      await client.call("agent.kill", { targets: [name] });
    }
    delays.sort((a, b) => a - b);
    const goal = { atMost: 100, unit: "ms", note: "includes reading the screen back" };
    report(`top showing an event, ${AGENTS} agents: median of ${EVENTS}`, delays[EVENTS / 2], goal);
    report(`top showing an event, ${AGENTS} agents: slowest of ${EVENTS}`, delays.at(-1), goal);

    const signal = () => process.kill(Number(viewer.fact("pane_pid")), "SIGUSR2");
    const readings = () => (existsSync(used) ? readFileSync(used, "utf8").trim().split("\n") : []);
    await sleep(2000);
    signal();
    await sleep(IDLE_MS);
    signal();
    await until(() => readings().length === 2);
    const [before, after] = readings()
      .map((line) => JSON.parse(line))
      .map(({ user, system }) => (user + system) / 1000);
    report("An idle top, 160×50, share of one core", ((after - before) / IDLE_MS) * 100, { atMost: 1, unit: "%" });
  } finally {
    viewer.close();
  }
});
