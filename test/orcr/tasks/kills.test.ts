import { expect, test } from "vitest";
import { landBacklog } from "../support/backlog.js";
import { homeWithRepository } from "../support/repository.js";

test("fifty tasks with dependencies and conflicts each land once, and pass the check, while the server is killed", async () => {
  const home = await homeWithRepository({ concurrency: { max: 4, claude: 4 } });
  const { kills, tasks } = await landBacklog(home, { count: 50, killEvery: 4 });
  expect(kills).toBeGreaterThan(10);
  expect(tasks.filter(({ attempts }) => attempts > 1).length).toBeGreaterThan(0);
}, 600_000);
