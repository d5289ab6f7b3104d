// Mixed load on one orcr home: node bench/soak/orcr.mjs [--minutes 10] [--pause 200]
// First the server is killed at random. Then it is left alone, so that a leak can show. For the last third, a backlog
// goes on while the disk keeps filling up. That needs Linux, which lets this script mount a small disk of its own.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { Disconnected } from "../../dist/orcr/client/connection.js";
import { watch } from "../../dist/orcr/client/subscribe.js";
import { ask, awaitAnswer } from "../../dist/orcr/client/wait.js";
import { median, report } from "../measure.mjs";
import { TMUX, withHome } from "../orcr-home.mjs";
import { startBacklog } from "./orcr-backlog.mjs";
import { onSmallDisk } from "./small-disk.mjs";

const ACP_AGENT = fileURLToPath(new URL("../../test/orcr/providers/acp-agent.mjs", import.meta.url));
const SANDBOX_HELPERS = fileURLToPath(new URL("../../dist/orcr/permissions/sandbox", import.meta.url));
const config = {
  defaults: { agent: "mock", providers: { small: { acp: [process.execPath, ACP_AGENT] } } },
  concurrency: { max: 8 },
  timings: { retry_after: "300ms", max_starting: "2m" },
};
// The home is on the small disk. What tells whether orcr did right is in `roomy`, which never fills up.
const { roomy, fill } = onSmallDisk();

const options = { minutes: { type: "string", default: "10" }, pause: { type: "string", default: "200" } };
const { minutes, pause } = parseArgs({ options }).values;
const began = Date.now();
const [KILLS_END, CALM_END] = [0.35, 0.7];
const progress = () => (Date.now() - began) / (minutes * 60_000);
const patiently = { timeout: "90s" };
const lines = (text) => text.split("\n").filter(Boolean);
const count = (what, things) =>
  report(what, things.length, { atMost: 0, unit: "", note: things.slice(0, 5).join("; ") });

function resourcesOf(pid) {
  const listed = () => lines(execFileSync("lsof", ["-p", `${pid}`], { encoding: "utf8" }));
  const open = process.platform === "linux" ? readdirSync(`/proc/${pid}/fd`) : listed();
  return { megabytes: execFileSync("ps", ["-o", "rss=", "-p", `${pid}`]) / 1024, descriptors: open.length };
}

await withHome({ config }, async (home) => {
  const { base, root, client } = home;
  const cwd = join(roomy, "work");
  mkdirSync(cwd);
  const call = (method, params = {}) => client.call(method, params);
  const owed = new Set();
  const faults = [];
  const samples = [];
  let [rounds, kills, fills] = [0, 0, 0];

  /** Each prompt leaves its tag in a file, so the file tells what really ran. */
  const marking = (tag) => `@run echo ${tag} >> delivered; echo ${tag}`;
  const agent = (name, more) => ({ name, cwd, permissions: "bypass", ...more });
  const check = (holds, fault) => holds || faults.push(fault);
  const answered = ({ response }, tag) => check(response.text === tag, `${tag} was answered with ${response.text}`);
  /** A call that is not sent again may or may not have been carried out. */
  const maybe = (method, params) => call(method, params).catch((e) => e instanceof Disconnected || Promise.reject(e));
  const asks = async (agentName) => (await call("approval.ls")).approvals.find(({ path }) => path === agentName);

  const { agent: talker } = await call("agent.run", agent("talker", { gc: "never" }));
  const { agent: careful } = await call("agent.run", agent("careful", { gc: "never", permissions: "ask" }));
  await call("loop.create", { name: "ticks", cron: "* * * * *", argv: ["sh", "-c", "echo tick"], cwd: base });

  const backlog = startBacklog({ call, env: home.env, cwd: join(roomy, "repository") });

  /** A command in the sandbox leaves a process behind, and cannot write above its folder. */
  async function confined(tag, provider) {
    const prompt = `@run (sleep 9999 >/dev/null 2>&1 &); touch ../escaped 2>/dev/null\n${marking(tag)}`;
    const { response } = await ask(client, agent(tag, { agent: provider, permissions: "ask", prompt }), patiently);
    check(!existsSync(join(roomy, "escaped")), `${tag} wrote outside its sandbox`);
    // A call that needs the server while it is away is refused, and must then not run.
    if (/^(refused|not allowed)/.test(response.text)) return;
    owed.add(tag);
    answered({ response }, tag);
  }

  const loads = {
    task: backlog.step,
    sandbox: (tag) => confined(tag, "mock"),
    acp: (tag) => confined(tag, "small"),
    async outage(tag) {
      answered(await ask(client, agent(tag, { unattended: true, prompt: `@fail error\n@say ${tag}` }), patiently), tag);
    },
    async ask(tag) {
      owed.add(tag);
      answered(await ask(client, agent(tag, { prompt: marking(tag) }), patiently), tag);
    },
    async send(tag) {
      const tags = [`${tag}_a`, `${tag}_b`];
      for (const each of tags) await call("agent.send", { target: talker.uuid, prompt: marking(each) });
      for (const each of tags) owed.add(each);
      answered(await awaitAnswer(client, talker.uuid, patiently), tags[1]);
    },
    async kill(tag) {
      const { agent: doomed } = await call("agent.run", agent(tag, { prompt: "@background sleep 9999\n@hang" }));
      await sleep(Math.random() * 2000);
      await call("agent.kill", { targets: [doomed.uuid], force: Math.random() < 0.5 });
    },
    async approve(tag) {
      const yes = Math.random() < 0.7;
      await call("agent.send", { target: careful.uuid, prompt: marking(tag).replace("@run", "@escalate") });
      let answer;
      const answering = awaitAnswer(client, careful.uuid, patiently).finally(() => (answer = true));
      for (answering.catch(() => {}); !answer; await sleep(200)) {
        const approval = await asks("careful");
        if (approval) await maybe(yes ? "approval.approve" : "approval.deny", { id: approval.id });
      }
      const { text } = (await answering).response;
      // A request that a kill cuts short is refused, and must then not run.
      const runs = yes && !text.startsWith("refused: The orcr server restarted");
      check(runs ? text === tag : text.startsWith("refused"), `${tag} was answered with ${text}`);
      if (runs) owed.add(tag);
    },
    async loop() {
      await maybe("loop.run.start", { name: "ticks" });
      while ((await call("api.snapshot")).runs.length > 0) await sleep(500);
    },
    async glance() {
      const passing = await watch(client, { pattern: "talker" }).catch(
        (e) => e instanceof Disconnected || Promise.reject(e),
      );
      await call("agent.logs", { target: talker.uuid, tail: 3 });
      passing.close?.();
    },
  };

  async function repeat([name, load]) {
    for (; progress() < CALM_END; await sleep(Math.random() * 2 * pause)) {
      await load(`${name}_${++rounds}`).catch((error) => faults.push(`${name}: ${error.message}`));
    }
  }

  async function killThenMeasure() {
    for (; progress() < CALM_END; await sleep(Math.random() * 8000)) {
      const { pid } = await call("server.status");
      if (progress() > KILLS_END) samples.push({ pid, ...resourcesOf(pid) });
      else if (process.kill(pid, "SIGKILL")) kills++;
    }
  }

  async function fillAndFree() {
    for (const end = Date.now() + (1 - CALM_END) * minutes * 60_000; Date.now() < end; fills++) {
      await backlog.step({ mayFail: true });
      const { pid } = await call("server.status");
      await sleep(Math.random() * 4000);
      const filler = fill();
      await sleep(Math.random() * 3000);
      if (Math.random() < 0.3 && process.kill(pid, "SIGKILL")) kills++;
      rmSync(filler);
      // The server that met the full disk hands over to a new one.
      await sleep(3000);
    }
  }

  const events = await watch(client);
  const watching = (async () => {
    let last;
    for await (const { seq } of events) {
      check(last === undefined || seq === last + 1, `event ${seq} came after ${last}`);
      last = seq;
    }
  })();
  await Promise.all([...Object.entries(loads).map(repeat), killThenMeasure()]);
  events.close();
  await watching;

  const { runs } = await call("loop.run.ls", { name: "ticks", all: true });
  await call("loop.rm", { names: ["ticks"], killActive: true });
  const logged = lines(readFileSync(join(root, "logs/server.log"), "utf8")).filter((line) => / error /.test(line));
  await backlog.settle();
  if (fill) await fillAndFree();
  await backlog.settle({ mayFail: true });
  await call("agent.kill", { targets: ["**"] });
  await sleep(2000);
  const delivered = lines(readFileSync(join(cwd, "delivered"), "utf8"));
  const panes = spawnSync(TMUX, ["-S", "tmux.sock", "list-sessions"], { cwd: root, encoding: "utf8" }).stdout;
  const processes = lines(execFileSync("ps", ["-eww", "-o", "args"], { encoding: "utf8" }));
  const filesIn = (folder) => (existsSync(join(root, folder)) ? readdirSync(join(root, folder)) : []);
  const third = Math.ceil(samples.length / 3);
  const growth = (key) =>
    median(samples.slice(-third).map((at) => at[key])) - median(samples.slice(third, 2 * third).map((at) => at[key]));

  console.log(
    `${rounds} rounds, ${delivered.length} prompts, ${runs.length} loop runs, ${kills} kills and ${fills} full disks`,
  );
  console.log(backlog.summary());
  count("Tasks lost, landed twice or out of turn, and harm to the repository", await backlog.faults());
  const neverRan = (load) => !delivered.some((tag) => tag.startsWith(load));
  count("Kinds of prompt that never ran", ["ask", "send", "sandbox", "acp"].filter(neverRan));
  count("Wrong answers, failed calls, and events missed or repeated", faults);
  count(
    "Prompts lost",
    [...owed].filter((tag) => !delivered.includes(tag)),
  );
  count(
    "Prompts run twice, or although refused",
    delivered.filter((tag) => !owed.delete(tag)),
  );
  // A run whose server died just as it began never starts, and says so.
  const failed = runs.filter(({ status, error }) => status === "failed" && !error?.includes("before the run began"));
  count(
    "Loop runs that failed",
    failed.map(({ id, error }) => `${id}: ${error}`),
  );
  count("Faults in the server's log, before the disk filled", logged);
  count("Breaks in the audit trail", (await call("audit.verify")).problems);
  count("Servers that died unasked", [...new Set(samples.map(({ pid }) => pid))].slice(1));
  count("Panes left", lines(panes));
  count(
    "Processes left",
    processes.filter(
      (line) => [base, ACP_AGENT, SANDBOX_HELPERS].some((part) => line.includes(part)) || line === "sleep 9999",
    ),
  );
  count("Private files left", ["run", "held", "tasks", "worktrees/.notes"].flatMap(filesIn));
  count(
    "Sandboxes left",
    filesIn("sandbox").filter((name) => name !== "held"),
  );
  report("Growth of the server's memory, once warm", growth("megabytes"), { atMost: 10, unit: "MB" });
  report("Growth of its open descriptors", growth("descriptors"), { atMost: 8, unit: "" });
});
