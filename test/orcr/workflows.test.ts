import { execFile } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { codeBlocks, root, runExample } from "../support/docs.js";
import { createHome } from "./support/home.js";

const run = async (program, args, options) => (await promisify(execFile)(program, args, options)).stdout;
const tool = (name) => join(root, "node_modules/.bin", name);
const STRICT = "--ignoreConfig --noEmit --strict --skipLibCheck --target es2023 --module nodenext --types node".split(
  " ",
);

describe("the examples", () => {
  test.each([
    ["fan-out", /price\.mjs: has no comments\ncheck\.mjs: has no comments/],
    ["fix-until-green", /^Round 1: .*\nRound 2: .*\nThe checks pass\.\n$/],
    ["writer-reviewer", /Draft 1 is rejected.*\nDraft 2 is approved.*\n.*ignores quantities/],
    ["nightly", /next fires at .*T03:00.*A quiet day\.\nSaved in .*nightly_report.*ended: ok/s],
  ])("%s runs on the mock, and leaves nothing active", async (name, output) => {
    const home = await createHome({ env: { TZ: "UTC" }, config: { defaults: { agent: "claude" } } });
    const file = join(root, "examples/fleet", `${name}.ts`);
    expect(await run(tool("tsx"), [file], { cwd: home.cwd, env: { ...home.env, TMPDIR: home.base } })).toMatch(output);
    expect(await home.call("api.snapshot")).toMatchObject({ agents: [], loops: [], runs: [] });
  });

  test("compile strictly", async () => {
    const files = readdirSync(join(root, "examples/fleet")).flatMap((name) =>
      name.endsWith(".ts") ? join("examples/fleet", name) : [],
    );
    expect(await run(tool("tsc"), [...STRICT, ...files], { cwd: root })).toBe("");
  });
});

describe("scaffold", () => {
  test("makes a project that runs at once", async () => {
    const home = await createHome({ env: { npm_config_update_notifier: "false" } });
    const { dir } = await home.json("scaffold", "My Workflow");
    expect(await run("npm", ["start"], { cwd: dir, env: home.env })).toMatch(/mock: Weigh.*case for.*case against/s);
    expect(JSON.parse(readFileSync(join(dir, "package.json"), "utf8")).dependencies).toEqual({
      "orpc-agent": `file:${join(root, ".")}`.replace(/\/$/, ""),
    });
  });

  test("makes one in which npm install works, when orcr is an installed copy with no sources", async () => {
    const { base, cwd, env } = await createHome();
    const copy = join(base, "installed");
    for (const name of ["dist", "package.json"]) cpSync(join(root, name), join(copy, name), { recursive: true });
    await run(process.execPath, [join(copy, "dist/orcr/cli/bin.cjs"), "scaffold"], { cwd, env });
    await run("npm", ["install", "--offline", "--no-audit"], { cwd, env });
    expect(readdirSync(join(cwd, "node_modules/orpc-agent"))).toContain("dist");
  });

  test("replaces nothing", async () => {
    const home = await createHome();
    writeFileSync(join(home.cwd, "package.json"), "mine");
    expect(await home.attempt("scaffold")).toMatchObject({ code: 7, error: { details: { files: ["package.json"] } } });
    expect(readdirSync(home.cwd)).toEqual(["package.json"]);
  });
});

test.each(["sdk", "loops"])("the code in docs/orcr/%s.md runs, and prints what it says", async (page) => {
  const home = await createHome();
  const code = codeBlocks(`docs/orcr/${page}.md`).join("\n");
  const said = [...code.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(([, text]) => `${text}\n`);
  expect(said).not.toHaveLength(0);
  expect(await runExample(code, { env: home.env })).toBe(said.join(""));
});
