import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { codeBlocks } from "../support/docs.js";
import { createHome } from "./support/home.js";

test("the examples in getting-started run", async () => {
  const { cwd, env } = await createHome({ config: "{}" });
  const script = codeBlocks("docs/orcr/getting-started.md", "sh").join("\n");
  const { stdout } = await promisify(execFile)("sh", ["-e", "-c", script], { cwd, env });
  expect(stdout.match(/^mock: .*/gm)).toEqual([
    "mock: Is anyone there?",
    "mock: Now explain the change",
    "mock: Review the api",
  ]);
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
  expect(await (await home.client.connect()).request({ ...request, pid: process.pid })).toEqual(answer.result);
});
