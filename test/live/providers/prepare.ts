import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { startModel } from "../support/model-server.mjs";
import { scratchHome } from "../support/scratch-home.mjs";

const prepareWith =
  (trust) =>
  async ({ root, cwd }) => {
    // Codex asks about trust only in a repository.
    if (!trust) execFileSync("git", ["init", "-q", cwd]);
    const model = await startModel();
    onTestFinished(model.close);
    return { model, env: scratchHome(join(root, "home"), model, { trusted: trust ? [cwd] : [] }) };
  };

export const prepare = prepareWith(true);
export const prepareUntrusted = prepareWith(false);
