import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "../dist/orcr/client/client.js";
import { ensureProgram, ensureSandbox } from "../scripts/programs.mjs";

export const ORCR = fileURLToPath(new URL("../dist/orcr/cli/bin.cjs", import.meta.url));
export const TMUX = ensureProgram("tmux", { conda: "tmux", apt: "tmux" });

/** Runs `work` with a scratch orcr home, and ends all that it started. `envFor(base)` adds to an empty environment. */
export async function withHome({ config = {}, envFor = () => ({}) }, work) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "orcr-bench-")));
  const root = join(base, "home");
  mkdirSync(root, { mode: 0o700 });
  writeFileSync(join(root, "config.json"), JSON.stringify(config));
  const given = envFor(base);
  const PATH = [dirname(TMUX), ...ensureSandbox(), given.PATH ?? "/usr/bin:/bin"].join(":");
  const env = { HOME: base, ...given, PATH, ORCR_HOME: root };
  const client = new Client({ env });

  function node(...args) {
    const { status, stderr } = spawnSync(process.execPath, args, { env, stdio: ["ignore", "ignore", "pipe"] });
    if (status !== 0) throw new Error(`node ${args.join(" ")} failed: ${stderr}`);
  }
  const orcr = (...args) => node(ORCR, ...args);
  try {
    return await work({ base, root, env, client, node, orcr });
  } finally {
    if ((await client.call("agent.ls", {})).agents.length > 0) orcr("agent", "kill", "**", "--force");
    orcr("server", "stop");
    rmSync(base, { recursive: true, force: true });
  }
}
