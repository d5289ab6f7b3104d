import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createHome, eventually } from "./support/home.js";

const statuses = async (home) =>
  Object.fromEntries((await home.call("agent.ls")).agents.map(({ path, status }) => [path, status]));

test("agents leave the queue in order, under the global cap", async () => {
  const home = await createHome({ config: { concurrency: { max: 2 } } });
  for (const name of ["a", "b", "c", "d"]) await home.call("agent.run", { name });
  await home.json("agent", "wait", "a", "b");
  expect(await statuses(home)).toEqual({ a: "idle", b: "idle", c: "queued", d: "queued" });

  await home.json("agent", "send", "c", "sent while queued");
  await home.json("agent", "kill", "b");
  expect(await home.answer("c")).toBe("mock: sent while queued");
  expect(await statuses(home)).toEqual({ a: "idle", c: "idle", d: "queued" });
  expect((await home.json("agent", "kill", "d")).killed).toMatchObject([{ exit_reason: "canceled" }]);
  expect(await home.turns("d")).toEqual([]);
});

test("a provider at its cap does not hold up another", async () => {
  // Any program serves as the second provider: it only has to take a slot.
  const defaults = { providers: { claude: { bin: "/bin/sh", args: [] } } };
  const home = await createHome({ config: { concurrency: { mock: 1 }, defaults } });
  await home.run("first");
  await home.run("second");
  await home.run("other", undefined, "-a", "claude");
  expect((await home.get("other")).started_at).not.toBeNull();
  expect(await home.get("second")).toMatchObject({ status: "queued", started_at: null });
});

test("a kill that lands during promotion leaves no pane", async () => {
  const home = await createHome();
  for (const delay of [0, 0, 5, 15, 40, 80]) {
    const { agent } = await home.call("agent.run", { name: "brief", prompt: "hello" });
    await new Promise((resolve) => setTimeout(resolve, delay));
    await home.call("agent.kill", { targets: [agent.uuid], force: delay % 2 === 0 });
    expect(await home.panes()).toEqual([]);
  }
  expect(readdirSync(join(home.root, "run"))).toEqual([]);
});

test("a queued agent's environment survives a restart in a private file, and its loss fails the launch", async () => {
  const home = await createHome({ config: { concurrency: { max: 1 } }, env: { WHO: "server" } });
  await home.run("holder");
  const args = ["agent", "run", "--json", "--permissions", "bypass", "--gc", "immediate", "-p", "@run echo $WHO"];
  const queue = async (name) =>
    JSON.parse((await home.start([...args, "--name", name], { env: { WHO: "caller" } }).done).stdout).result.agent;
  const [kept, bereft] = [await queue("kept"), await queue("bereft")];
  expect(statSync(join(home.root, "run", `${kept.uuid}.env`)).mode & 0o777).toBe(0o600);
  rmSync(join(home.root, "run", `${bereft.uuid}.env`));

  await home.killServer();
  await home.json("agent", "kill", "holder");
  expect((await home.answer("kept")).trim()).toBe("caller");
  expect(await home.until("bereft", "ended")).toMatchObject({
    exit_reason: "failed",
    error: expect.stringMatching(/environment/),
  });
  await eventually(() => expect(readdirSync(join(home.root, "run"))).toEqual([]));
});

test("an agent that waits for a child which can never start is told so", async () => {
  const home = await createHome({ config: { concurrency: { max: 1 } } });
  await home.run("team/lead", "@run orcr agent ask --json --name helper -p hello", "--permissions", "bypass");
  expect(await home.answer("team/lead")).toContain('"reason":"capacity_deadlock"');
  expect(await home.get("team/helper")).toMatchObject({ exit_reason: "canceled", parent_path: "team/lead" });
});
