// Installs the package as a user would, outside the checkout. The git URL has what is committed.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createHome } from "../orcr/support/home.js";
import { codeBlocks, root } from "../support/docs.js";

const scratch = mkdtempSync(join(tmpdir(), "orpc-agent-install-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const spec = (name) => `${name}@${manifest.devDependencies[name] ?? manifest.dependencies[name]}`;
const orpc = { 1: spec("@orpc/server"), 2: manifest.devDependencies.orpc2.replace("npm:", "") };
// What npm sets for a script would point the inner npm back at the checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/.test(name)),
);
const runIn = (cwd, command, ...args) => execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: "pipe" });

const sources = {
  tarball: () => join(scratch, runIn(root, "npm", "pack", "--pack-destination", scratch).trim().split("\n").at(-1)),
  "git URL": () => `git+${pathToFileURL(root).href.replace(/\/$/, "")}`,
};

describe.each([
  ["tarball", 1],
  ["git URL", 1],
  ["tarball", 2],
])("from the %s, beside oRPC %i", (source, version) => {
  const app = join(scratch, `${source} ${version}`);
  beforeAll(() => {
    mkdirSync(app);
    writeFileSync(join(app, "package.json"), JSON.stringify({ private: true, type: "module" }));
    runIn(app, "npm", "install", sources[source](), orpc[version], ...["zod", "ai", "tsx"].map(spec));
  });

  test("the README's first example runs", () => {
    writeFileSync(join(app, "example.ts"), codeBlocks("README.md")[0]);
    expect(runIn(app, "npx", "tsx", "example.ts")).toContain("Refunded $480");
  });

  test("orpc-agent shows its help", () => {
    expect(runIn(app, "node_modules/.bin/orpc-agent", "--help")).toContain("Usage: orpc-agent");
  });

  test("orcr, its SDK and a scaffolded project each run an agent", async () => {
    const home = await createHome();
    const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, env: home.env, encoding: "utf8" });
    const orcr = (...args) => run(home.cwd, join(app, "node_modules/.bin/orcr"), ...args);
    // The first call starts the server, so that is the installed one too.
    expect(orcr("agent", "ask", "--name", "a", "-p", "hello")).toBe("mock: hello\n");
    expect(orcr("agent", "ask", "--name", "b", "-p", "@mcp orcr agent_ls {}")).toContain('"path":"b"');
    const refusal = orcr("agent", "ask", "--name", "d", "-p", '@mcp orcr agent_run {"name":"Bad Name"}');
    expect(refusal).toContain("bad_name");
    expect(() => orcr("agent", "show", "absent")).toThrow("error: not_found: ");

    const script = 'import { orcr } from "orpc-agent/orcr"; console.log(await orcr.ask({ name: "c", prompt: "hi" }));';
    expect(run(app, "node", "--input-type=module", "-e", script)).toBe("mock: hi\n");

    orcr("scaffold", "workflow");
    expect(run(join(home.cwd, "workflow"), "node", "workflow.mjs")).toContain("mock: Weigh these arguments");
  });
});

test("the package's manifest agrees with its files", () => {
  expect(runIn(root, "node_modules/.bin/publint", "--strict")).toContain("All good");
});
