// The first release, built from this repository's history, is replaced in place while its agents are at work.
import { execFile, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { initRepository, pending, timesRun } from "../../orcr/support/governance.js";
import { createHome, eventually } from "../../orcr/support/home.js";
import { install } from "../../orcr/support/install.js";
import { root } from "../../support/docs.js";
import { startModel } from "../support/model-server.mjs";
import { scratchHome } from "../support/scratch-home.mjs";

const RELEASE = "61dbf8e";
const run = promisify(execFile);
const hasHistory = spawnSync("git", ["cat-file", "-e", RELEASE], { cwd: root }).status === 0;

describe.skipIf(!hasHistory)("an upgrade from the first release, which a shallow clone lacks", () => {
  let released: string;
  beforeAll(async () => {
    released = mkdtempSync(join(tmpdir(), "orcr-released-"));
    await run("sh", ["-c", `git archive ${RELEASE} | tar -x -C "$0"`, released], { cwd: root });
    await run("npm", ["run", "-s", "setup"], { cwd: released });
  });
  afterAll(() => rmSync(released, { recursive: true, force: true }));

  test.each(["mock", "claude", "codex", "opencode"])("%s agents carry on, and are still asked about", async (agent) => {
    const model = await startModel();
    onTestFinished(() => model.close());
    const home = await createHome({
      config: { defaults: { agent }, concurrency: { max: 2 } },
      env: ({ base, cwd }) => scratchHome(base, model, { trusted: [cwd] }),
    });
    const git = initRepository(home);
    const folder = join(home.base, "package");
    const orcr = (...args: string[]) =>
      run(process.execPath, [join(folder, "dist/orcr/cli/bin.cjs"), ...args], { cwd: home.cwd, env: home.env });
    const escalate = agent === "codex" ? "@escalate" : "@run";

    install(released, folder);
    await orcr("agent", "run", "--name", "writer", "--worktree", "--trust", "-p", "@write made.txt before");
    await orcr("agent", "wait", "writer");
    await orcr("agent", "run", "--name", "asker", "-p", `${escalate} sh -c 'echo ran >> count'`);
    await orcr("agent", "run", "--name", "queued", "-p", "@say my turn");
    const [{ id }] = await pending(home);

    install(root, folder);
    await orcr("server", "stop");
    await orcr("approval", "approve", id);
    await home.answer("asker");
    expect(timesRun(home, "count")).toBe(1);

    // It was launched with no sandbox, so a command must not run outside one unasked.
    const outside = join(home.base, "outside");
    await orcr("agent", "send", "asker", `@run sh -c 'echo ran > ${outside}'`);
    await eventually(async () => {
      for (const approval of (await home.call("approval.ls")).approvals) await orcr("approval", "deny", approval.id);
      const turns = await home.turns("asker");
      expect([turns.length, (await home.get("asker")).status]).toEqual([2, "idle"]);
    }, 90_000);
    expect(existsSync(outside)).toBe(false);

    await orcr("agent", "kill", "writer");
    await orcr("worktree", "land", "writer", "--onto", "main");
    expect(readFileSync(join(home.cwd, "made.txt"), "utf8").trim()).toBe("before");
    expect(git("log", "-1", "--name-only", "--format=")).toBe("made.txt");
    expect(await home.answer("queued")).toBe("my turn");
    expect(await home.call("audit.verify")).toMatchObject({ ok: true });
  });
});
