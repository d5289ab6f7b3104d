import { expect, test } from "vitest";
import { homeWithRepository } from "../support/repository.js";

test("a task that failed or is ready goes back to the same agent with a comment, and is checked again", async () => {
  const home = await homeWithRepository();
  const settled = async () => (await home.sdk.task.wait("api")).tasks[0];
  const revise = (comment) => home.attempt("task", "revise", "api", comment);
  await home.call("task.add", { name: "api", prompt: "@write a.txt one", check: "test -f b.txt", attempts: 1 });
  await home.call("task.add", { name: "later", prompt: "Look", after: ["api"] });
  const { agent_id, status } = await settled();
  expect(status).toBe("failed");

  expect(await revise(" ")).toMatchObject({ code: 1 });
  expect(await home.attempt("task", "revise", "later", "Hurry")).toMatchObject({ code: 7 });
  expect(await revise("@write b.txt two")).toMatchObject({ result: { task: { status: "running" } } });
  expect(await settled()).toMatchObject({ status: "ready", agent_id, attempts: 2, max_attempts: 2 });

  await revise("@run rm b.txt");
  expect(await settled()).toMatchObject({ status: "failed", agent_id });
  expect((await home.turns(agent_id)).at(-1).prompt).toContain("with this comment:\n\n@run rm b.txt");

  await home.call("worktree.discard", { target: "api" });
  expect((await revise("Again")).error.message).toContain("orcr task retry");
});
