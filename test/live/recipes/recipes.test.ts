import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { codeBlocks, root, runExample } from "../../support/docs.js";
import { node22 } from "../support/node22.mjs";

const within = join(root, "test/live/recipes");
const recipes = codeBlocks("docs/tools.md");
const MODELS = ["hand-written", "openai-agents", "langgraph", "mastra"];
// A download, on a new machine, so it is kept out of any test's time.
const mastraNode = node22();

// The live tests are a package of their own, so this one is linked in, as a user's install would have it.
beforeAll(() => {
  rmSync(join(within, "node_modules"), { recursive: true, force: true });
  mkdirSync(join(within, "node_modules"));
  symlinkSync(root, join(within, "node_modules/orpc-agent"));
});
afterAll(() => rmSync(join(within, "node_modules"), { recursive: true }));

test("every recipe has a test", () => expect(recipes).toHaveLength(MODELS.length));

test.each(MODELS.map((name, index) => [name, recipes[index]]))(
  "the %s recipe compiles and runs",
  async (name, recipe) => {
    const given = `import { actor, context, runtime } from "../../script.js"; import { model } from "../../${name}.js";\n`;
    const node = name === "mastra" ? mastraNode : process.execPath;
    const env = { PATH: process.env.PATH, MASTRA_TELEMETRY_DISABLED: "1" };
    expect(JSON.parse(await runExample(given + recipe, { within, node, env }))).toEqual({
      offered: ["orders_list", "orders_get", "orders_refund"],
      outcomes: ["ok", "POLICY_DENIED", "ok", "approval-required"],
      refunded: 5,
    });
  },
);
