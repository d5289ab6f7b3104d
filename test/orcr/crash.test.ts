import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createHome, eventually } from "./support/home.js";

const AGENTS = 12;
const PROMPTS = 3;
const CAP = 3;
const FEWEST_KILLS = 5;
const MOST_KILLS = 15;

test("SIGKILL at random moments loses no agent, prompt or answer, and repeats and leaks nothing", async () => {
  const home = await createHome({ config: { concurrency: { max: CAP } } });
  const promptFor = (tag: string) => `@run echo ${tag} >> delivered; echo ${tag}`;
  const tagsOf = (name: string) => Array.from({ length: PROMPTS }, (_, turn) => `${name}.${turn}`);
  const names = Array.from({ length: AGENTS }, (_, index) => `a${index}`);

  async function work(name: string, index: number) {
    await sleep(index * 100);
    // A fast machine must not finish the work before the kills have come.
    await eventually(() => expect(kills).toBeGreaterThan((index / AGENTS) * FEWEST_KILLS - 1), 200_000);
    const [first, ...later] = tagsOf(name).map(promptFor);
    const agent = await home.sdk.agent.run({ name, prompt: first, cwd: home.cwd, permissions: "bypass" });
    for (const prompt of later) {
      if (index % 2 === 0) await agent.wait();
      await home.call("agent.send", { target: agent.uuid, prompt });
    }
    await agent.answer();
    await home.call("agent.kill", { targets: [agent.uuid] });
  }

  let done = false;
  let kills = 0;
  let mostPanes = 0;
  async function keepKilling() {
    for (const pause of fc.sample(fc.noBias(fc.integer({ min: 0, max: 400 })), { seed: 4, numRuns: MOST_KILLS })) {
      const { pid } = await home.call("server.status");
      await sleep(pause);
      if (done) return;
      process.kill(pid, "SIGKILL");
      kills++;
      mostPanes = Math.max(mostPanes, (await home.panes()).length);
    }
  }
  await Promise.all([Promise.all(names.map(work)).finally(() => (done = true)), keepKilling()]);

  expect(mostPanes).toBeLessThanOrEqual(CAP);
  const { agents } = await home.call("agent.ls", { all: true });
  expect(agents.map(({ path, exit_reason }) => `${path} ${exit_reason}`).sort()).toEqual(
    names.map((name) => `${name} killed`).sort(),
  );
  for (const name of names) {
    expect((await home.turns(name)).map(({ response }) => response.trim())).toEqual(tagsOf(name));
  }
  const delivered = readFileSync(join(home.cwd, "delivered"), "utf8").trim().split("\n");
  expect(delivered.sort()).toEqual(names.flatMap(tagsOf).sort());

  expect(await home.panes()).toEqual([]);
  expect(readdirSync(join(home.root, "run"))).toEqual([]);
  const processes = () => execFileSync("ps", ["-eww", "-o", "args"], { encoding: "utf8" }).split("\n");
  await eventually(() => expect(processes().filter((line) => line.includes(home.base))).toEqual([]));
}, 240_000);
