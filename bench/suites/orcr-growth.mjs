// The server's processor time at a usual size and at ten times it. A call that needs only a little of a long history
// should cost the same, and one whose job is ten times the size about ten times as much.
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createSqliteStore } from "orpc-agent/sqlite";
import { watch } from "../../dist/orcr/client/subscribe.js";
import { awaitAnswer, wait } from "../../dist/orcr/client/wait.js";
import { AgentTable } from "../../dist/orcr/features/agents/agent-table.js";
import { TurnTable } from "../../dist/orcr/features/agents/turn-table.js";
import { LoopTable } from "../../dist/orcr/features/loops/table.js";
import { MIGRATIONS } from "../../dist/orcr/server/migrations.js";
import { Store } from "../../dist/orcr/system/store/store.js";
import { reportRatio } from "../measure.mjs";
import { withHome } from "../orcr-home.mjs";
import { fillAudit } from "../stores.mjs";

const HISTORY = 2000;
const [FLAT, LINEAR] = [4, 20];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Copies a real agent, turn and run `count` times each, and adds as many audit rows. */
async function fillHistory({ root, base, client, orcr }, count) {
  orcr("agent", "ask", "--path", "a/b/c/d/e/f/g/old", "-p", "hello", "--cwd", base);
  const { agent } = await client.call("agent.run", { name: "talker", prompt: "word ".repeat(200), cwd: base });
  await client.call("loop.create", { name: "job", cron: "0 0 29 2 *", argv: ["true"], cwd: base });
  await client.call("loop.run.start", { name: "job" });
  await wait(client, ["talker"]);
  await client.call("loop.run.stop", { name: "job" }).catch(() => {});
  orcr("server", "stop");

  const store = new Store(join(root, "orcr.db"), MIGRATIONS);
  const [agents, turns, loops] = [new AgentTable(store), new TurnTable(store), new LoopTable(store)];
  const [old, turn, [run]] = [agents.latestEnded("a/b/c/d/e/f/g/old"), turns.latest(agent.uuid), loops.runs("1")];
  const yesterday = new Date(Date.now() - 86_400_000).toISOString();
  store.transaction(() => {
    for (let i = 0; i < count; i++) {
      agents.put({ ...old, uuid: randomUUID(), released: true });
      turns.put({ ...turn, id: randomUUID(), taken: i + 2, ended_at: yesterday });
      store.run("INSERT INTO usage VALUES (?, ?, 'talker', 'mock', 'mock', 1, 1, 0, 0)", yesterday, agent.uuid);
      loops.putRun({ ...run, id: `r${i}` });
      loops.addNote(run.loop, { run: `r${i}`, at: yesterday, text: "ended" });
    }
  });
  store.close();
  const records = await createSqliteStore({ path: join(root, "governance.db") });
  await fillAudit(records, count);
  await records.close();
}

function jobs({ client, base, root }, scale) {
  const call = (method, params = {}) => client.call(method, params);
  const reading = (method, params) => () => call(method, params);
  const tell = async (prompt) => {
    await call("agent.send", { target: "talker", prompt });
    await awaitAnswer(client, "talker");
  };
  const queue = (count) => Promise.all(times(count, (i) => call("agent.run", { path: `q/a${i}`, cwd: base })));
  const kill = reading("agent.kill", { targets: ["q/*"] });
  return {
    "a turn, after 2,000": [2, () => tell("hello")],
    "agent logs --last-response, after 2,000 turns": [FLAT, reading("agent.lastResponse", { target: "talker" })],
    "agent logs --tail 5, after 2,000 turns": [FLAT, reading("agent.logs", { target: "talker", tail: 5 })],
    "agent ls --all of a deep tree, with 2,000 ended": [
      FLAT,
      reading("agent.ls", { all: true, pattern: "**/d/**/old", limit: 50 }),
    ],
    "a path that 2,000 agents have had": [FLAT, reading("agent.get", { target: "a/b/c/d/e/f/g/old" })],
    "loop run ls --all, after 2,000 runs": [FLAT, reading("loop.run.ls", { name: "job", all: true })],
    "loop logs --tail 20, after 2,000 runs": [FLAT, reading("loop.logs", { name: "job", tail: 20 })],
    "audit, with 2,000 rows": [FLAT, reading("audit.ls", { outcome: "refused" })],
    "audit of a rare path, with 2,000 rows": [LINEAR, reading("audit.ls", { pattern: "nobody" })],
    "usage --since 1h, after 2,000 older turns": [FLAT, reading("usage.sum", { since: "1h" })],
    "usage of 2,000 turns": [LINEAR, reading("usage.sum")],
    "prune --dry-run of 2,000 agents and runs": [LINEAR, reading("prune", { olderThan: "1ms", dryRun: true })],
    "a prompt and answer of 100 KiB": [LINEAR, () => tell("word ".repeat(20_480 * scale))],
    "a turn after 2 MiB more of transcript": [
      LINEAR,
      async () => {
        const { agent } = await call("agent.get", { target: "talker" });
        appendFileSync(
          join(root, "run", agent.uuid, "transcript.jsonl"),
          `"${"x".repeat(1021)}"\n`.repeat(2048 * scale),
        );
        await tell("hello");
      },
    ],
    "a command of 20 words under 30 deny rules": [
      LINEAR,
      () => tell(`@run true ${times(20, (i) => `src/f${i}`).join(" ")}`),
    ],
    "send 200 prompts to a queued agent, and kill it": [
      LINEAR,
      async () => {
        await queue(1);
        await Promise.all(times(200 * scale, reading("agent.send", { target: "q/a0", prompt: "hello" })));
        await kill();
      },
    ],
    "queue, await and kill 80 agents": [
      LINEAR,
      async () => {
        const waits = (await queue(80 * scale)).map(({ agent }) => wait(client, [agent.uuid]));
        await kill();
        await Promise.all(waits);
      },
    ],
    "watch 300 past events": [
      LINEAR,
      async () => {
        const { seq } = await call("api.snapshot");
        for await (const event of await watch(client, { since: seq - 300 * scale })) if (event.seq === seq) break;
      },
    ],
  };
}

function withFilledHome(scale, work) {
  const deny = times(30 * scale, (i) =>
    i % 2 ? { tool: "shell", command: `tool${i} push` } : { tool: "read", path: `secret${i}/**` },
  );
  const config = { defaults: { agent: "mock", permissions: "bypass" }, concurrency: { max: 1 }, permissions: { deny } };
  return withHome({ config }, async (home) => {
    await fillHistory(home, HISTORY * scale);
    return work({ ...home, jobs: jobs(home, scale) });
  });
}

async function cpuMs({ client, jobs }, name) {
  const used = async () => (await client.call("server.status", {})).resources.cpu_ms;
  const [start, until] = [await used(), performance.now() + 150];
  let runs = 0;
  for (; performance.now() < until; runs++) await jobs[name][1]();
  return ((await used()) - start) / runs;
}

await withFilledHome(1, (usual) =>
  withFilledHome(10, async (tenfold) => {
    for (const [name, [atMost]] of Object.entries(usual.jobs)) {
      const [small, large] = [[], []];
      for (let round = 0; round < 4; round++) {
        small.push(await cpuMs(usual, name));
        large.push(await cpuMs(tenfold, name));
      }
      reportRatio(`Ten times: ${name}`, Math.min(...large), Math.min(...small), { atMost });
    }
  }),
);
