// macOS has no /proc, so orcr reads `ps` there. This runs that code on any system.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { readProcess } from "../../../dist/orcr/system/process-table.js";
import { findTree } from "../../../dist/orcr/system/processes.js";
import { createTmux } from "../../../dist/orcr/terminals/tmux/index.js";
import { ensureProgram } from "../../../scripts/programs.mjs";
import { terminalSuite } from "./suite.js";

const PS = ensureProgram("ps", { conda: "procps-ng", apt: "procps" });
const env = { PATH: dirname(ensureProgram("tmux", { conda: "tmux", apt: "tmux" })) };

beforeEach(() => void vi.stubEnv("ORCR_PS", PS));

terminalSuite("tmux (read with ps)", (home) => createTmux({ home, env }));

test("a variable is told from an argument that looks like one", async () => {
  async function start(args, env) {
    const child = spawn(process.execPath, ["-e", "console.log(); process.stdin.resume()", ...args], { env });
    onTestFinished(() => void child.kill());
    // A process shows no environment until it is fully loaded.
    await once(child.stdout, "data");
    return child.pid;
  }
  const marker = `MARK=${process.pid}`;
  const marked = await start(["MARK=other"], { MARK: `${process.pid}`, OTHER: "x" });
  await start([marker], {});

  const row = readProcess(marked);
  expect(row).toMatchObject({ pid: marked, parent: process.pid, started: expect.stringMatching(/:\d\d \d{4}$/) });
  expect([row.variable("MARK"), row.variable("ARK")]).toEqual([`${process.pid}`, undefined]);
  expect(await findTree({ marker })).toMatchObject([{ pid: marked }]);
});
