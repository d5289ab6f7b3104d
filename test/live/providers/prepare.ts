import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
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

/** Writes a file of a user's settings. */
export function save(file, content) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
}

/** A hook for Claude Code or Codex that runs the command of the first shell pattern that its input matches. */
export function shellHook(cases) {
  const arms = Object.entries(cases).map(([pattern, command]) => `${pattern}) ${command};;`);
  return [{ hooks: [{ type: "command", command: `case "$(cat)" in ${arms.join(" ")} esac` }] }];
}

export const permissionReply = (behavior) =>
  `echo '${JSON.stringify({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior } } })}'`;
