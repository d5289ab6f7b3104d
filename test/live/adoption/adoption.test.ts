// An application that was not written for agents, governed as the docs say.
import { execFile } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { root } from "../../support/docs.js";
import { startPostgres } from "../support/postgres.js";

mkdirSync(join(root, ".scratch"), { recursive: true });
const cwd = mkdtempSync(join(root, ".scratch", "adoption-"));
cpSync(new URL("app", import.meta.url), cwd, { recursive: true });

let postgres = null;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(async () => {
  await postgres?.destroy();
  rmSync(cwd, { recursive: true });
});

const run = (...args) =>
  new Promise((resolve) => {
    const env = { ...process.env, DATABASE_URL: postgres.url };
    execFile(process.execPath, args, { cwd, env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, text: stdout + stderr }),
    );
  });
const command = (...args) => run(join(root, "dist/inventory/cli/main.js"), ...args);

test("it compiles under the strictest settings, with this package's declarations checked", async () => {
  const { text } = await run(join(root, "node_modules/typescript/bin/tsc"), "--listFiles");
  expect(text).toContain("dist/core/index.d.ts");
  // The AI SDK's own declarations do not pass these settings.
  const errors = text.split("\n").filter((line) => line.includes("error TS") && !line.includes("node_modules/"));
  expect(errors).toEqual([]);
});

test("it serves the AI SDK, MCP and the console over Postgres, and leaves a whole trail", async () => {
  expect(await run("--import", "tsx", "main.ts")).toEqual({ code: 0, text: "governed\n" });
  expect((await command("audit", "verify", postgres.url)).code).toBe(0);
});

test("the drift gate passes it, and catches a dropped approval", async () => {
  const module = ["agent.ts", "--export", "createRuntime"];
  expect((await command("snapshot", ...module)).code).toBe(0);
  expect((await command("check", ...module)).code).toBe(0);
  const contract = join(cwd, "contract.ts");
  writeFileSync(contract, readFileSync(contract, "utf8").replace("required: true", "required: false"));
  expect(await command("check", ...module)).toEqual({ code: 1, text: expect.stringContaining("5 widening") });
});
