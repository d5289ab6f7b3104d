// The cost of an orcr command, and of a large fleet to its server.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { watch } from "../../dist/orcr/client/subscribe.js";
import { wait } from "../../dist/orcr/client/wait.js";
import { AgentTable } from "../../dist/orcr/features/agents/agent-table.js";
import { MIGRATIONS } from "../../dist/orcr/server/migrations.js";
import { Store } from "../../dist/orcr/system/store/store.js";
import { measure, report, reportRatio } from "../measure.mjs";
import { withHome } from "../orcr-home.mjs";

const ENDED = 100_000;
const LIVE = 200;
const QUEUED = 10_000;
const IDLE_MS = 10_000;

/** Copies one agent that really ran and ended, many times over. */
async function fillWithEnded({ root, base, client, orcr }) {
  orcr("agent", "ask", "--name", "first", "-a", "mock", "-p", "hello", "--cwd", base);
  orcr("server", "stop");
  const store = new Store(join(root, "orcr.db"), MIGRATIONS);
  const table = new AgentTable(store);
  const first = table.latestEnded("first");
  store.transaction(() => {
    for (let i = 1; i < ENDED; i++) table.put({ ...first, uuid: randomUUID(), path: `old/a${i}` });
  });
  store.close();
  await client.call("agent.get", { target: `old/a${ENDED - 1}` });
}

await withHome({}, (empty) =>
  withHome({}, async (full) => {
    await fillWithEnded(full);
    const ms = await measure(
      {
        node: () => empty.node("-e", "0"),
        empty: () => empty.orcr("agent", "ls"),
        full: () => full.orcr("agent", "ls"),
      },
      { rounds: 31 },
    );
    reportRatio("orcr agent ls, against node -e 0", ms.empty, ms.node, { atMost: 2 });
    reportRatio("orcr agent ls with 100,000 ended agents, against none", ms.full, ms.empty, { atMost: 1.5 });
  }),
);

const config = { concurrency: { max: LIVE }, timings: { max_starting: "10m", idle_after: "1h" } };
await withHome({ config }, async ({ base, client }) => {
  const events = await watch(client);
  const live = new Set();
  let mostLive = 0;
  const counting = (async () => {
    for await (const { type, uuid, agent } of events) {
      if (type === "agent.status" && agent.status === "ended") live.delete(uuid);
      else if (type === "agent.status") mostLive = Math.max(mostLive, live.add(uuid).size);
    }
  })();

  const run = (path) => client.call("agent.run", { path, agent: "mock", prompt: "hello", cwd: base });
  for (let i = 0; i < LIVE; i++) await run(`live/a${i}`);
  for (let i = 0; i < QUEUED; i++) await run(`queued/a${i}`);
  if (!(await wait(client, ["live/*"])).all_ok) throw new Error("Some agents did not answer.");
  // Freed slots are refilled from the queue, which is when a cap could be passed.
  const first = (scope) => Array.from({ length: 10 }, (_, i) => `${scope}/a${i}`);
  await client.call("agent.kill", { targets: first("live") });
  await wait(client, first("queued"));
  await client.call("agent.ls", {});

  // The engine's own tidying after a burst of work is not the cost of being idle.
  await sleep(IDLE_MS);
  const before = await client.call("server.status", {});
  await sleep(IDLE_MS);
  const { resources } = await client.call("server.status", {});
  events.close();
  await counting;

  const fleet = `${LIVE} live agents and ${QUEUED.toLocaleString("en")} queued`;
  report(`Most agents live at once, with a cap of ${LIVE}`, mostLive, { atMost: LIVE, unit: "" });
  report(`Peak server memory, ${fleet}`, resources.peak_memory_mb, { atMost: 150, unit: "MB" });
  const busy = (100 * (resources.cpu_ms - before.resources.cpu_ms)) / IDLE_MS;
  report("Server CPU while they are idle", busy, { atMost: 1, unit: "%" });
});
