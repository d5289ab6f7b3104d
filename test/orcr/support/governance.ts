import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { makeRepository } from "../../../scripts/repository.mjs";
import { eventually, type TestHome } from "./home.js";

/** Waits until exactly `count` approvals are pending, and gives them. */
export const pending = (home: TestHome, count = 1) =>
  eventually(async () => {
    const { approvals } = await home.call("approval.ls");
    expect(approvals).toHaveLength(count);
    return approvals;
  }, 90_000);

/** Gives an agent a prompt, and gives its answer. */
export async function tell(home: TestHome, target: string, prompt: string): Promise<string> {
  await home.call("agent.send", { target, prompt });
  return home.answer(target);
}

/** How often a command such as `echo ran >> FILE` has run. */
export function timesRun(home: TestHome, file: string): number {
  const path = join(home.cwd, file);
  return existsSync(path) ? readFileSync(path, "utf8").split("\n").length - 1 : 0;
}

/** The trail's entries as `caller action outcome by`. */
export async function trail(home: TestHome, filter = {}): Promise<string[]> {
  const { entries } = await home.call("audit.ls", filter);
  return entries.map(({ caller, action, outcome, by }) => [caller, action, outcome, by].filter(Boolean).join(" "));
}

/** Makes the home's working folder a repository with one commit, and gives a way to run git. */
export const initRepository = (home: TestHome) =>
  makeRepository(home, { "shared.txt": "base\n", ".gitignore": "*.log\n" });
