// Pooled agents in `usage`, `audit`, `top` and the console.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { openTop } from "../../orcr/top/support.js";
import { soon } from "../console/browser.js";
import { openFleet } from "../console/fleet-page.js";
import { createProject, startTemporal } from "../support/temporal.js";
import { createPool } from "./support.js";

const project = createProject();
const temporal = await startTemporal();
const cleanUps = [];
const pool = await createPool({ temporal, project, onEnd: (cleanUp) => cleanUps.push(cleanUp) });
const [caller, worker] = await Promise.all([pool.addCaller(), pool.addWorker()]);
const inPool = ["--pool", pool.name];

afterAll(async () => {
  await Promise.all(cleanUps.map((cleanUp) => cleanUp()));
  await temporal.destroy();
  project.destroy();
});

test("usage and audit count pooled agents once, ended ones too, and nothing that is a worker's own", async () => {
  const ask = (home, path, input, ...flags) =>
    home.json("agent", "ask", "--path", path, "-p", `@tokens ${input} 1\n@run echo ${path}`, ...flags);
  await Promise.all([
    ask(caller, "sum/here", 1),
    ask(caller, "sum/pooled", 20, ...inPool),
    ask(worker, "sum/own", 300),
  ]);

  const { rows } = await worker.callHere("usage.sum", { by: ["path"] });
  const [own, pooled] = rows;
  const [here] = (await caller.callHere("usage.sum", { by: ["path"] })).rows;
  const used = (home, ...args) => home.json("usage", ...args, "--by", "path");
  expect(pooled).toMatchObject({ path: "sum/pooled" });
  expect(await used(caller)).toEqual({
    rows: [here, pooled],
    total: expect.objectContaining({ input: here.input + pooled.input }),
  });
  expect((await used(caller, "*/pooled")).rows).toEqual([pooled]);
  expect((await used(worker)).rows).toEqual([own, pooled]);

  const commands = async (home) =>
    (await home.json("audit")).entries.flatMap(({ command, worker }) => (command ? [[command, worker]] : [])).sort();
  expect(await commands(caller)).toEqual([
    ["echo sum/here", undefined],
    ["echo sum/pooled", worker.id],
  ]);
  expect(await commands(worker)).toEqual([
    ["echo sum/own", undefined],
    ["echo sum/pooled", undefined],
  ]);
  const { entries } = await caller.json("audit");
  expect(JSON.stringify(entries)).not.toContain("sum/own");
  expect(await caller.json("audit", "--limit", "2")).toEqual({ entries: entries.slice(-2), truncated: true });
  expect((await caller.orcr("audit", "sum/pooled")).stdout).toContain(`sum/pooled on ${worker.id}`);
});

test("top shows a pooled agent, takes its approval and kills it, and its worker lists it once", async () => {
  await caller.run("far", "@escalate touch from-top", ...inPool);
  const top = await openTop(caller);
  await top.shows(/far .*approve\?.*touch from-top/);
  top.press("Home");
  await top.shows(/y approve +n deny/);
  top.press("y");
  await top.shows("approve this call");
  top.press("y");
  await caller.answer("far");
  expect(existsSync(join(worker.cwd, "from-top"))).toBe(true);

  await caller.call("agent.send", { target: "far", prompt: "@say on its own screen" });
  await top.shows(new RegExp(`far .*idle.*${pool.name} pool`));
  await top.shows("on its own screen");
  for (const home of [caller, worker]) expect((await home.json("top")).agents).toMatchObject([{ path: "far" }]);
  top.press("x");
  await top.shows("Kill far?");
  top.press("y");
  await top.shows("No agents yet");
  expect(await worker.agents()).toEqual([]);
});

test("the console starts and steers a pooled agent, and shows this machine's requests while the pool is away", async () => {
  const { page, press, follow, texts, open, back, say, confirm } = await openFleet(caller);
  await follow("New");
  await page.getByLabel("Prompt").fill("@tokens 4000 0\n@escalate touch from-page");
  await page.getByLabel("Name").fill("paged");
  await page.locator("[name=pool]").selectOption(pool.name);
  await press("Start the agent");
  await page.getByRole("link", { name: /Review the request/ }).click();
  await page.getByText("touch from-page").last().waitFor();
  expect(await texts(".buttons button")()).toEqual(["Deny", "Approve"]);
  await press("Approve");
  await caller.answer("paged");
  expect(existsSync(join(worker.cwd, "from-page"))).toBe(true);

  await follow("Back to the fleet");
  await open(".branch.agent a", `${pool.name} pool, on ${worker.id}`);
  await say("@question Which? | this | that", "Send");
  await page.getByLabel("that", { exact: true }).check();
  await press("Answer");
  await soon(async () => (await texts(".answer")()).at(-1)).toContain("that");
  await confirm("Kill");
  await soon(texts("h1 .badge")).toEqual(["killed"]);
  await back();
  await follow("Usage");
  await soon(texts("[aria-label='By agent'] .meter")).toContain("paged4K");

  await follow("Agents");
  await temporal.stop();
  await page.getByText(/Pooled agents may be left out/).waitFor();
  await caller.run("near", "@escalate touch near");
  await soon(texts(".need .gist")).toEqual(["touch near"]);
  await open(".need", "near");
  await press("Deny");
  await caller.answer("near");
  expect((await caller.call("audit.ls", { outcome: "denied" })).entries).toMatchObject([{ by: "console" }]);
  expect(await caller.json("usage")).toMatchObject({
    ...(await caller.callHere("usage.sum")),
    warnings: [expect.stringContaining(temporal.address)],
  });
});
