import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { root } from "../support/docs.js";

export const command = join(root, JSON.parse(readFileSync(join(root, "package.json"), "utf8")).bin["orpc-agent"]);

/** A user's project, outside this one, with the package installed. */
export function project(files = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "orpc-agent-project-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(root, join(cwd, "node_modules/orpc-agent"));
  for (const name of ["@orpc", "zod"]) symlinkSync(join(root, "node_modules", name), join(cwd, "node_modules", name));
  const write = (name, contents) => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), contents);
  };
  for (const [name, contents] of Object.entries(files)) write(name, contents);
  const exec = (file, args) =>
    new Promise((resolve) =>
      execFile(file, args, { cwd, maxBuffer: 2 ** 28 }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      ),
    );
  return {
    cwd,
    write,
    exec,
    read: (name) => readFileSync(join(cwd, name), "utf8"),
    run: (...args) => exec(process.execPath, [command, ...args]),
  };
}
