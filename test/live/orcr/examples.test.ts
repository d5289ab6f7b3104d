import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { createHome } from "../../orcr/support/home.js";
import { root } from "../../support/docs.js";
import { followScript, startModel } from "../support/model-server.mjs";
import { scratchHome } from "../support/scratch-home.mjs";

const FIXED = "export const total = (items) => items.reduce((sum, { price, quantity }) => sum + price * quantity, 0);";

/** What the model does for each thing that an example asks. */
const SCRIPTS = [
  [/List the faults/, '@say {"findings": ["ignores quantities"]}'],
  [/Fix price\.mjs/, `@write price.mjs ${FIXED}\n@say Fixed.`],
  [/Write it\./, "@write README.md total() adds up prices.\n@say Written."],
  [/Does it\?/, '@say {"approved": true, "reason": "It is accurate."}'],
  [/Sum up the last day/, "@say A quiet day."],
];

describe.each(["claude", "codex"])("with --agent %s", (agent) => {
  test.each([
    ["fan-out", /price\.mjs: ignores quantities\ncheck\.mjs: ignores quantities/],
    ["fix-until-green", /^Round 1: Fixed\.\nThe checks pass\.\n$/],
    ["writer-reviewer", /^Draft 1 is approved: It is accurate\.\ntotal\(\) adds up prices\./],
    ["nightly", /A quiet day\.\nSaved in .*ended: ok/s],
  ])("%s runs, and leaves nothing active", async (name, output) => {
    const model = await startModel();
    onTestFinished(() => model.close());
    model.respond = (request) =>
      followScript({ ...request, prompt: SCRIPTS.find(([ask]) => ask.test(request.prompt))?.[1] ?? request.prompt });
    const home = await createHome({ env: ({ base, cwd }) => scratchHome(base, model, { trusted: [cwd] }) });
    const { stdout } = await promisify(execFile)(
      join(root, "node_modules/.bin/tsx"),
      [join(root, "examples/fleet", `${name}.ts`), "--agent", agent],
      { cwd: home.cwd, env: { ...home.env, TMPDIR: home.base } },
    );
    expect(stdout).toMatch(output);
    expect(await home.call("api.snapshot")).toMatchObject({ agents: [], loops: [], runs: [] });
  });
});
