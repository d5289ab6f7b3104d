// What a worker keeps from its pool.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { promisify } from "node:util";
import { gunzipSync, gzipSync } from "node:zlib";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { eventually } from "../../orcr/support/home.js";
import { codeBlocks } from "../../support/docs.js";
import { createProject, endProcess, startProcess, startTemporal } from "../support/temporal.js";
import { createPool } from "./support.js";

const project = createProject();
const temporal = await startTemporal();
const cleanUps = [];
const pool = await createPool({ temporal, project, onEnd: (cleanUp) => cleanUps.push(cleanUp) });
const [caller, worker] = await Promise.all([
  pool.addCaller(),
  pool.addWorker({ config: { worker: { max_permissions: "bypass" } } }),
]);

afterAll(async () => {
  await Promise.all(cleanUps.map((cleanUp) => cleanUp()));
  await temporal.destroy();
  project.destroy();
});

test("the default root never holds the user's home folder", async () => {
  const args = [project.orcr, "worker", "--pool", pool.name];
  for (const cwd of ["/", caller.env.HOME]) {
    await expect(promisify(execFile)(process.execPath, args, { cwd, env: caller.env })).rejects.toThrow(
      /worker\.roots/,
    );
  }
});

test("no reply names the worker's own agents, and no call starts one past the caps", async () => {
  async function relay(method, params = {}) {
    const key = randomUUID();
    const args = [pool.name, worker.id, key, gzipSync(JSON.stringify({ method, params }))];
    const options = { taskQueue: `orcr/${pool.name}`, workflowId: key, args };
    return gunzipSync((await temporal.client.workflow.execute("orcrCall", options)).subarray(1)).toString();
  }
  await worker.run("private_matter");
  expect(await relay("pool.state")).toBe('{"result":{"agents":[]}}');
  expect(await relay("events.watch")).toContain("does not pass on");
  expect(await relay("agent.run", { name: "unclaimed" })).toContain("does not pass on");
});

test("only the worker's owner decides a loop that a pooled agent asks for", async () => {
  const prompt = "@run orcr loop create later --once-at 1h -- true; true";
  await caller.run("planner", prompt, "--pool", pool.name, "--permissions", "bypass");
  const [{ id }] = await eventually(async () => {
    const { approvals } = await worker.callHere("approval.ls", {});
    expect(approvals).toHaveLength(1);
    return approvals;
  });
  await expect(caller.call("approval.approve", { id })).rejects.toThrow(/no approval/);
  expect((await worker.call("approval.deny", { id })).approval.decided_by).toBe("owner");
});

test("an agent that is resumed on its worker is that machine's own", async () => {
  await caller.json("agent", "ask", "--name", "again", "--pool", pool.name, "-p", "one");
  await pool.workflowOf("again").result();
  expect((await caller.get("again")).status).toBe("ended");
  const { agent } = await worker.json("agent", "resume", "again");
  // Before it says that it is ready, a worker ends whatever the pool has given up.
  await worker.killWorker();
  await worker.startWorker();
  await worker.json("agent", "send", "again", "two");
  expect(await worker.answer("again")).toBe("mock: two");
  await expect(caller.turns("again")).rejects.toMatchObject({ code: "forbidden" });
  expect(await caller.answer("again")).toBe("mock: one");
  expect((await worker.json("agent", "ls", "again")).agents).toMatchObject([{ uuid: agent.uuid }]);
  expect((await worker.json("agent", "kill", "**")).killed.map(({ uuid }) => uuid)).toContain(agent.uuid);
});

test("a pruned agent keeps its last answer, and its log says where it went", async () => {
  await caller.json("agent", "ask", "--name", "old", "--pool", pool.name, "-p", "one");
  await pool.workflowOf("old").result();
  await eventually(async () => {
    await worker.json("prune", "--older-than", "1ms");
    await expect(caller.turns("old")).rejects.toThrow(`old has been pruned from its worker ${worker.id}`);
  });
  expect(await caller.answer("old")).toBe("mock: one");
});

test("the worker in docs/scaling.md starts without warnings, and the install line has all that it asks for", async () => {
  const [install, line] = codeBlocks("docs/scaling.md", "sh");
  const { cwd, env } = await pool.addCaller();
  const args = line.trim().split(" ").slice(1);
  const child = await startProcess(process.execPath, [project.orcr, ...args], { cwd, env }, /takes work.*\n/);
  onTestFinished(() => endProcess(child));
  expect(child.output()).toMatch(/^\S+ takes work from the pool build: .*mock.*\n$/);

  const bare = createProject({ withTemporal: false });
  onTestFinished(bare.destroy);
  const { stderr } = await promisify(execFile)(process.execPath, [bare.orcr, ...args], { cwd, env }).catch(
    (failed) => failed,
  );
  expect(stderr.match(/(?<=@temporalio\/)\w+/g).sort()).toEqual(/{(.*)}/.exec(install)[1].split(","));
});
