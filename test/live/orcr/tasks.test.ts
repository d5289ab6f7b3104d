import { expect, onTestFinished, test } from "vitest";
import { landBacklog } from "../../orcr/support/backlog.js";
import { homeWithRepository } from "../../orcr/support/repository.js";
import { startModel } from "../support/model-server.mjs";
import { scratchHome } from "../support/scratch-home.mjs";

test.each(["claude", "codex"])(
  "tasks on %s land once each, through conflicts and kills of the server",
  async (agent) => {
    const model = await startModel();
    onTestFinished(() => model.close());
    const env = ({ base }) => scratchHome(base, model);
    const home = await homeWithRepository({ concurrency: { max: 2, claude: 2 } }, { env });
    const { kills, tasks } = await landBacklog(home, { count: 5, killEvery: 1, input: { agent, trust: true } });
    expect(kills).toBeGreaterThan(0);
    expect(tasks.filter(({ attempts }) => attempts > 1).length).toBeGreaterThan(0);
  },
  400_000,
);

test("fifty tasks with dependencies and conflicts each land once, and pass the check, while the server is killed", async () => {
  const home = await homeWithRepository({ concurrency: { max: 4, claude: 4 } });
  const { kills, tasks } = await landBacklog(home, { count: 50, killEvery: 4 });
  expect(kills).toBeGreaterThan(10);
  expect(tasks.filter(({ attempts }) => attempts > 1).length).toBeGreaterThan(0);
}, 600_000);
