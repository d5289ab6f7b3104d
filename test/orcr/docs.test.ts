import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { codeBlocks } from "../support/docs.js";
import { COMMAND_NAMES, helpOf } from "./support/commands.js";
import { createHome } from "./support/home.js";

test("the examples in getting-started run", async () => {
  const { cwd, env } = await createHome({ config: "{}" });
  const script = codeBlocks("docs/orcr/getting-started.md", "sh").join("\n");
  const { stdout } = await promisify(execFile)("sh", ["-e", "-c", script], { cwd, env });
  expect(stdout.match(/^mock: .*/gm)).toEqual([
    "mock: Is anyone there?",
    "mock: Now explain the change",
    "mock: Make the tests pass",
    "mock: Now explain the change",
    "mock: Review the api",
  ]);
});

test.each([
  ["agents", /^mock: Review the API\nmock: Now the tests$/m],
  ["commands", /^\{"ok":true,.*"text":"mock: Is anyone there\?"/m],
  ["server", /stopped/i],
])("the example that opens the %s page runs", async (page, printed) => {
  const { cwd, env } = await createHome({ config: "{}" });
  const [script] = codeBlocks(`docs/orcr/${page}.md`, "sh");
  expect((await promisify(execFile)("sh", ["-e", "-c", script], { cwd, env })).stdout).toMatch(printed);
});

test("the README's fleet example runs", async () => {
  const { cwd, env } = await createHome({ config: "{}" });
  const { stdout } = await promisify(execFile)("sh", ["-e", "-c", codeBlocks("README.md", "sh")[2]], { cwd, env });
  expect(stdout.match(/^mock: .*/gm)).toEqual(["mock: Is anyone there?", "mock: Review the api"]);
});

test("the configuration page has a valid example, and lists every key with its default", async () => {
  const page = "docs/orcr/configuration.md";
  const home = await createHome({ config: codeBlocks(page, "json")[0] });
  expect((await home.json("config", "check")).warnings).toEqual([]);

  home.configure("{}");
  const text = readFileSync(page, "utf8").replace(/ +/g, " ");
  const [, ...rows] = (await home.orcr("config", "show")).stdout.trim().split("\n");
  expect(rows.length).toBeGreaterThan(30);
  for (const [key, , value] of rows.map((row) => row.split(/ +/))) {
    expect(text).toContain(
      `| \`${key.replace(/^(integrations|defaults\.providers)\.\w+/, "$1.<provider>")}\` | \`${value}\` |`,
    );
  }
});

test("the request on the server's page gets the answer shown", async () => {
  const home = await createHome();
  const [request, answer] = codeBlocks("docs/orcr/server.md", "jsonl")[0]
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  await home.json("server", "start");
  expect(await home.request({ ...request, pid: process.pid })).toEqual(answer.result);
});

test("the commands page has every command and option", async () => {
  const page = readFileSync("docs/orcr/commands.md", "utf8");
  for (const name of COMMAND_NAMES) {
    expect(page).toContain(`\`orcr ${name}`);
    for (const [, short, long] of helpOf(name).matchAll(/^ {2}(?:-(\w),| {3}) --(?!json |help )([\w-]+)/gm))
      expect(page, name).toMatch(new RegExp(`[\` ](--${long}${short ? `|-${short}` : ""})[\` ]`));
  }
});

test("the commands page has every error code, beside its exit code", async () => {
  const rows = readFileSync("docs/orcr/commands.md", "utf8").split("\n");
  const { exit_codes } = await (await createHome()).json("api", "schema");
  expect(Object.keys(exit_codes)).toContain("not_found");
  for (const [code, exit] of Object.entries(exit_codes))
    expect(rows.find((row) => row.startsWith(`| ${exit} `))).toContain(`\`${code}\``);
});

test("every file that the architecture page names is there", () => {
  const named = readFileSync("docs/architecture.md", "utf8").match(/(?<=`)[\w/-]+\/[\w-]+\.(ts|mjs|json)(?=`)/g);
  expect(named.length).toBeGreaterThan(20);
  const isThere = (path) => [".", "src", "src/core", "src/orcr"].some((folder) => existsSync(`${folder}/${path}`));
  expect(named.filter((path) => !isThere(path))).toEqual([]);
});
