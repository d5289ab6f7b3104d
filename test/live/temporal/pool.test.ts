import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import { Worker } from "@temporalio/worker";
import { createOrcr } from "orpc-agent/orcr";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { Pool } from "../../../dist/orcr/client/pool/pool.js";
import { connect } from "../../../dist/orcr/client/pool/temporal.js";
import { ACP_AGENT } from "../../orcr/providers/acp-home.js";
import { eventually } from "../../orcr/support/home.js";
import { codeBlocks } from "../../support/docs.js";
import { createProject, startTemporal } from "../support/temporal.js";
import { createPool } from "./support.js";

const project = createProject();
const temporal = await startTemporal();
const cleanUps = [];
const pool = await createPool({ temporal, project, onEnd: (cleanUp) => cleanUps.push(cleanUp) });
const [caller, other, narrow, wide] = await Promise.all([
  pool.addCaller({ WHOSE: "caller", ONLY_CALLER: "caller-s3cret" }),
  pool.addCaller(),
  pool.addWorker({ flags: ["--label", "os=linux", "--label", "size=small"] }),
  pool.addWorker({
    flags: ["--label", "os=linux", "--label", "size=big"],
    env: { WHOSE: "worker" },
    config: { worker: { max_permissions: "bypass" } },
  }),
]);
await other.json("pool", "join", pool.name);

const on = (size) => ["--pool", pool.name, "--label", `size=${size}`];
const sdk = createOrcr({ env: caller.env });
const labels = { size: "big" };

afterAll(async () => {
  await Promise.all(cleanUps.map((cleanUp) => cleanUp()));
  await temporal.destroy();
  project.destroy();
});

test("an agent runs on the worker with its labels, and any machine of the pool reaches it", async () => {
  const { uuid } = await caller.run("team/fix", "one", ...on("small"));
  expect((await other.orcr("agent", "wait", "team/*")).stdout).toBe("team/fix turn_complete\n");
  expect(await other.attempt("agent", "run", "--path", "team/fix", ...on("big"))).toMatchObject({ code: 7 });
  const follower = caller.start(["agent", "logs", "team/fix", "--follow"]);
  await wide.json("agent", "send", uuid, "@sleep 300\n@say two");
  expect(await other.answer(uuid.slice(0, 23))).toBe("two");
  expect((await caller.turns("team/fix")).map(({ response }) => response)).toEqual(["mock: one", "two"]);
  const seen = { uuid, status: "idle", worker: narrow.id, pool: pool.name, cwd: narrow.cwd };
  for (const home of [other, narrow]) expect((await home.json("agent", "ls", "team/*")).agents).toMatchObject([seen]);

  expect((await other.json("agent", "kill", "team/**")).killed).toMatchObject([{ uuid, exit_reason: "killed" }]);
  expect(await narrow.agents()).toEqual([]);
  expect((await follower.done).stdout).toMatch(/mock: one.*two/s);
  expect(await caller.attempt("agent", "send", "team/fix", "three")).toMatchObject({ code: 7 });
  await eventually(async () =>
    expect((await other.json("agent", "ls", "team/*", "--all")).agents).toMatchObject([{ uuid, status: "ended" }]),
  );
});

test("a pattern takes in the bad endings that this home has not heard of, pooled or local", async () => {
  const start = (path, prompt, more = {}) => sdk.agent.run({ path, prompt, pool: pool.name, labels, ...more });
  const end = async (...args) => {
    const { path, uuid } = await start(...args);
    await pool.workflowOf(path, uuid).result();
  };
  async function waited(home) {
    const { code, stdout } = await home.orcr("agent", "wait", "batch/*");
    return [code, ...stdout.trim().split("\n").sort()];
  }
  await Promise.all([
    end("batch/crashed", "@exit 3"),
    end("batch/again", "@exit 3"),
    end("batch/done", "hi", { gc: "immediate" }),
    caller.run("batch/local", "@exit 3").then(() => caller.until("batch/local", "ended")),
  ]);
  await start("batch/again", "hi");
  await eventually(async () =>
    expect((await caller.json("agent", "ls", "batch/*", "--status", "ended")).agents).toHaveLength(4),
  );

  const [fine, crashed] = ["batch/again turn_complete", "batch/crashed failed"];
  // A wait that runs out of time uses up neither ending, though its local part was settled.
  const stuck = await start("batch/stuck", "hi", { labels: { gpu: "yes" } });
  await eventually(async () => expect((await caller.json("agent", "ls", "batch/stuck")).agents).toHaveLength(1));
  expect((await caller.orcr("agent", "wait", "batch/*", "--timeout", "1s")).stdout).toContain("stuck wait_timeout");
  await stuck.kill();
  await eventually(async () => expect((await caller.json("agent", "ls", "batch/stuck")).agents).toEqual([]));
  expect(await waited(caller)).toEqual([5, fine, crashed, "batch/local failed"]);
  expect(await waited(caller)).toEqual([0, fine]);
  expect(await waited(wide)).toEqual([5, fine, crashed]);
  expect(await waited(wide)).toEqual([0, fine]);
  expect((await other.json("agent", "kill", "batch/*")).skipped).toEqual([]);
  await eventually(async () => expect(await waited(other)).toEqual([5, crashed]));
});

test("work that no worker matches stays queued, until it is killed", async () => {
  const agent = await sdk.agent.run({ name: "gpu", prompt: "hi", pool: pool.name, labels: { gpu: "yes" } });
  expect(await agent.wait({ timeout: "1s" })).toMatchObject({ status: "queued", reason: "wait_timeout" });
  await agent.kill();
  expect(await agent.get()).toMatchObject({ exit_reason: "canceled" });

  // A pool with no worker at all, as a misspelt name gives.
  const { stderr } = await other.orcr("agent", "run", "--name", "nobody", "--pool", "misspelt");
  expect(stderr).toContain("No worker of the pool misspelt");
  expect((await other.json("agent", "kill", "nobody")).killed).toMatchObject([{ exit_reason: "canceled" }]);
  expect((await other.json("pool", "leave", "misspelt")).pools).toEqual([pool.name]);
});

test("a pooled agent gets the worker's environment, less Temporal's", async () => {
  const prompt = '@run echo "$WHOSE/$ONLY_CALLER/$TEMPORAL_ADDRESS/$PWD"';
  const { response, uuid } = await caller.json(
    "agent",
    "ask",
    "--name",
    "env",
    ...on("big"),
    "--permissions",
    "bypass",
    "-p",
    prompt,
  );
  expect(response.text.trim()).toBe(`worker///${wide.cwd}`);
  const history = await pool.workflowOf("env", uuid).fetchHistory();
  const [, packed] = history.events[0].workflowExecutionStartedEventAttributes.input.payloads;
  const sent = gunzipSync(packed.data).toString();
  expect(sent).toContain("$WHOSE");
  expect(sent).not.toContain("caller-s3cret");
});

test("the worker's owner bounds the folders and the permissions", async () => {
  const ask = (params) =>
    sdk.ask({ name: "b_{rand}", prompt: "hi", pool: pool.name, labels: { size: "small" }, ...params });
  mkdirSync(join(narrow.cwd, "inside"));
  await Promise.all([
    expect(ask({ cwd: "inside" })).resolves.toBe("mock: hi"),
    expect(ask({ cwd: ".." })).rejects.toThrow(/must lie within/),
    expect(ask({ cwd: narrow.root })).rejects.toThrow(/must lie within/),
    expect(ask({ permissions: "bypass" })).rejects.toThrow(/cannot have "bypass"/),
    expect(ask({ args: ["--ignore-exit"] })).rejects.toThrow(/provider arguments/),
    expect(ask({ pool: undefined })).rejects.toThrow(/Name the pool/),
    expect(ask({ labels: { "a,b": "c" } })).rejects.toThrow(/labels/),
  ]);
});

test("approvals are answered from another machine, and only those of pooled agents", async () => {
  const own = await narrow.run("own", "@escalate touch own.txt");
  const asking = caller.start(["agent", "ask", "--name", "asks", ...on("small"), "-p", "@escalate touch made.txt"]);
  await eventually(() => expect(asking.output.stderr).toContain("waiting for an approval"));
  const { approval_id } = await eventually(async () => {
    const agent = await narrow.get(own.uuid);
    expect(agent.approval_id).toBeTruthy();
    return agent;
  });
  const { approvals } = await other.json("approval", "ls");
  expect(approvals).toMatchObject([{ path: "asks", summary: "touch made.txt" }]);
  expect(await other.attempt("approval", "approve", approval_id)).toMatchObject({ code: 6 });
  expect(await other.attempt("agent", "kill", own.uuid)).toMatchObject({ code: 6 });

  const { approval } = await other.json("approval", "approve", approvals[0].id.slice(0, 8));
  expect(approval.decided_by).toBe(`pool:${pool.name}`);
  expect((await asking.done).code).toBe(0);
  expect(["made.txt", "own.txt"].map((name) => existsSync(join(narrow.cwd, name)))).toEqual([true, false]);
  await narrow.json("agent", "kill", "own");
});

test("a managed agent can neither use a pool nor decide its approvals", async () => {
  await caller.run("victim", "@escalate touch never.txt", ...on("small"));
  const [{ id }] = await eventually(async () => {
    const { approvals } = await caller.call("approval.ls");
    expect(approvals).toHaveLength(1);
    return approvals;
  });
  const attempts = [
    `agent run --name out --pool ${pool.name}`,
    `approval approve ${id}`,
    "agent kill /victim",
    "pool join x",
  ];
  const prompt = `@run ${attempts.map((line) => `orcr ${line} 2>&1`).join("; ")}; true`;
  const local = await caller.json("agent", "ask", "--name", "sly", "--permissions", "bypass", "-p", prompt);
  expect(local.response.text.match(/(?<=error: )\w+/g)).toEqual(["forbidden", "forbidden", "not_found", "forbidden"]);
  const pooled = await sdk.ask({ name: "sly", pool: pool.name, labels, permissions: "bypass", prompt });
  expect(pooled.match(/(?<=error: )\w+/g)).toEqual(["forbidden", "forbidden", "not_found", "forbidden"]);
  expect((await caller.call("approval.deny", { id })).approval.status).toBe("rejected");
  await caller.call("agent.kill", { targets: ["victim"] });
});

test("prompts and answers pass Temporal's payload limit", async () => {
  const prompt = `${randomBytes(300_000).toString("base64")}${'"\\'.repeat(324_000)}.`;
  expect(Buffer.byteLength(prompt)).toBeGreaterThan(2 ** 20 - 1000);
  const agent = await sdk.agent.run({ name: "large", prompt, pool: pool.name, labels, permissions: "bypass" });
  expect((await agent.answer()) === `mock: ${prompt}`).toBe(true);
  for (let turn = 0; turn < 3; turn++) await agent.send(randomBytes(750_000).toString("base64"));
  await agent.wait();
  const turns = await agent.logs({ tail: 3 });
  expect(turns.map(({ prompt, response }) => prompt.length === 1_000_000 && response === `mock: ${prompt}`)).toEqual([
    true,
    true,
    true,
  ]);
  await agent.kill();
});

test("a worker that restarts picks its agents up; one that is gone loses them, unless they may retry", async () => {
  const fresh = await createPool({ temporal, project, onEnd: onTestFinished });
  const flags = ["--lost-after", "5s"];
  const [home, first] = await Promise.all([fresh.addCaller(), fresh.addWorker({ flags })]);
  const orcr = createOrcr({ env: home.env });
  const run = (name, params) => orcr.agent.run({ name, prompt: "hi", pool: fresh.name, ...params });
  const [plain, retried] = await Promise.all([run("plain"), run("retried", { retry: 1 })]);
  await Promise.all([plain.wait(), retried.wait()]);
  const second = await fresh.addWorker();

  // A caller that hears of the loss, and then stalls until the agent runs again.
  const stalled = new Pool(fresh.name, await connect(home.env));
  onTestFinished(() => stalled.temporal.close());
  const { at } = stalled;
  const changes = stalled.changes(await stalled.at("retried"), new AbortController().signal);
  await changes.next();
  stalled.at = (...args) =>
    eventually(async () => {
      const now = await at.apply(stalled, args);
      expect(now).toMatchObject({ worker: second.id, localId: expect.any(String) });
      return now;
    }, 90_000);

  const [heard] = await Promise.all([changes.next(), first.killWorker()]);
  expect(heard.value.agent.exit_reason).toBeNull();
  await eventually(async () => expect(await plain.wait()).toMatchObject({ reason: "lost", worker: first.id }), 90_000);
  await eventually(
    async () => expect(await retried.wait()).toMatchObject({ reason: "turn_complete", worker: second.id }),
    90_000,
  );
  expect((await second.agents()).map(({ path }) => path)).toEqual(["retried"]);

  // A wait reports a loss before any worker has recorded it.
  await fresh.workflowOf("plain").result();
  await second.killWorker();
  await Promise.all([first.startWorker(), second.startWorker()]);
  expect(await first.agents()).toEqual([]);
  await retried.send("again");
  expect(await retried.answer()).toBe("mock: again");
  expect((await retried.logs()).map(({ prompt }) => prompt)).toEqual(["hi", "again"]);

  // Nobody is left to record the loss of the last worker, and a wait still ends.
  await second.killWorker();
  const last = await run("last");
  expect(await last.wait()).toMatchObject({ reason: "turn_complete", worker: first.id });
  await first.killWorker();
  expect(await last.wait()).toMatchObject({ reason: "lost" });
});

test("histories recorded by earlier workers replay", async () => {
  const folder = join(import.meta.dirname, "pool-histories");
  const histories = readdirSync(folder).map((name) => ({
    workflowId: name,
    history: JSON.parse(readFileSync(join(folder, name), "utf8")),
  }));
  const workflowsPath = project.orcr.replace("cli/main.js", "worker/workflows.js");
  const errors = [];
  for await (const { error } of Worker.runReplayHistories({ workflowsPath }, histories)) errors.push(error);
  expect(errors).toEqual([undefined, undefined]);
});

test("the commands in docs/scaling.md run", async () => {
  const [, script] = codeBlocks("docs/scaling.md", "sh").filter((block) => block.includes("--pool"));
  const { stdout } = await promisify(execFile)(
    "sh",
    ["-e", "-c", script.replaceAll("--pool build", `--pool ${pool.name}`)],
    { cwd: caller.cwd, env: caller.env },
  );
  expect(stdout.match(/^mock: .*/gm)).toEqual(["mock: Is anyone there?", "mock: Now explain the change"]);
});

test("a program that is configured for ACP takes a pool's work", async () => {
  const own = await createPool({ temporal, project, onEnd: onTestFinished });
  const config = { defaults: { providers: { small: { acp: ACP_AGENT } } } };
  const [asker] = await Promise.all([own.addCaller(), own.addWorker({ config })]);
  asker.configure(config);
  await asker.run("a", "one", "--pool", own.name, "-a", "small");
  expect(await asker.answer("a")).toBe("mock: one");
  expect((await asker.orcr("agent", "send", "a", "two", "--wait")).stdout).toBe("mock: two\n");
});

// This one stops Temporal, so every test that needs it comes before.
test("with Temporal unreachable, pooled commands fail quickly and name the address, and local agents carry on", async () => {
  const { address } = temporal;
  await temporal.stop();
  const error = {
    code: "environment_error",
    message: expect.stringContaining(address),
    details: { cause: "temporal_unreachable" },
  };
  const commands = [
    ["agent", "run", "--name", "x", "--pool", pool.name],
    ["agent", "send", "elsewhere", "hi"],
  ];
  for (const outcome of await Promise.all(commands.map((line) => caller.attempt(...line))))
    expect(outcome).toMatchObject({ code: 2, error });
  await expect(sdk.agent.run({ name: "x", pool: pool.name })).rejects.toThrow(address);
  const worker = await promisify(execFile)(process.execPath, [project.orcr, "worker", "--pool", pool.name], {
    env: other.env,
  }).catch((failed) => failed);
  expect(worker).toMatchObject({ code: 2, stderr: expect.stringContaining(address) });

  expect((await narrow.json("agent", "ask", "--name", "local", "-p", "hi")).response.text).toBe("mock: hi");
  await caller.run("local", "hi");
  expect(await caller.answer("local")).toBe("mock: hi");
  expect(await caller.orcr("agent", "ls")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("local"),
    stderr: expect.stringContaining(address),
  });
});

test("without Temporal's SDK, a pooled command gives the install line and the others work", async () => {
  const bare = createProject({ withTemporal: false });
  onTestFinished(bare.destroy);
  const orcr = (...args) =>
    promisify(execFile)(process.execPath, [bare.orcr, ...args], { env: caller.env, cwd: caller.cwd }).catch(
      (failed) => failed,
    );
  expect((await orcr("worker", "--pool", "p")).stderr).toContain("npm install @temporalio/worker");
  expect((await orcr("agent", "run", "--name", "x", "--pool", "p")).stderr).toContain("npm install @temporalio/client");
  expect((await orcr("agent", "ask", "--name", "bare", "-p", "hi")).stdout).toBe("mock: hi\n");
});
