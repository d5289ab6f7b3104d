// A home with a morning's work in it, for pictures. Every agent is the mock.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { withHome } from "../bench/orcr-home.mjs";
import { makeRepository } from "./repository.mjs";

const BEFORE = `export function total(lines, taxRate) {
  let sum = 0;
  for (const { price, count } of lines) {
    sum += price * count;
  }
  return sum * (1 + taxRate);
}
`;
const AFTER = `const cents = (usd) => Math.round(usd * 100);

export function total(lines, taxRate) {
  let sum = 0;
  for (const { price, count } of lines) {
    sum += cents(price) * count;
  }
  return Math.round(sum * (1 + taxRate)) / 100;
}
`;
const TEST = `import { total } from "./total.js";

test("three dimes are thirty cents", () => {
  const dimes = [{ price: 0.1, count: 3 }];
  expect(total(dimes, 0)).toBe(0.3);
});
`;

const AGENTS = {
  release: "@escalate npm publish --tag next",
  "migrate/schema": "@question Drop the old orders table? | Drop it | Keep it for a week",
  "migrate/backfill": "@hang",
  "review/docs": "@tokens 310000 12000\n@say The guide matches the code.",
  "review/security": "@hang",
};

const config = {
  defaults: { agent: "mock" },
  concurrency: { max: 12 },
  prices: { "*": { input: 3, output: 15 } },
  budgets: { "**": { dollars: 10 }, "review/**": { tokens: 400_000 } },
};

/** A chart needs more than one day. */
function addEarlierDays(root) {
  const store = new DatabaseSync(join(root, "orcr.db"));
  const insert = store.prepare("INSERT INTO usage VALUES (?, 'earlier', ?, 'mock', 'mock', ?, ?, ?, 0)");
  for (const [index, thousands] of [820, 1240, 460, 990, 1410, 630].entries()) {
    const at = new Date(Date.now() - (index + 1) * 86_400_000).toISOString();
    insert.run(at, Object.keys(AGENTS)[index % 5], thousands * 1000, thousands * 60, thousands * 4000);
  }
  store.close();
}

/** Runs `work` with the home's client, once the agents have settled. */
export function withDemoFleet(work) {
  return withHome({ config }, async ({ base, root, env, client, orcr }) => {
    const cwd = join(base, "shop");
    makeRepository({ cwd, env }, { "total.js": BEFORE });
    orcr("server", "start");
    orcr("server", "stop");
    addEarlierDays(root);
    await client.call("loop.create", { name: "nightly", cron: "0 2 * * *", argv: ["true"], cwd });
    for (const [path, prompt] of Object.entries(AGENTS)) await client.call("agent.run", { path, prompt, cwd });
    const write = (name, text) => `@run echo ${Buffer.from(text).toString("base64")} | base64 -d > ${name}`;
    const prompt = ["@tokens 540000 31000", write("total.js", AFTER), write("total.test.js", TEST)].join("\n");
    await client.call("task.add", { path: "fix/rounding", prompt, check: "test -f total.test.js", cwd });
    await client.call("task.add", { path: "fix/invoices", prompt: "@hang", after: ["/fix/rounding"], cwd });
    const isSettled = async () =>
      (await client.call("task.ls", { status: "ready" })).tasks.length === 1 &&
      (await client.call("agent.ls", { status: "blocked" })).agents.length === 2;
    while (!(await isSettled())) await sleep(250);
    return work(client);
  });
}
