import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { root } from "../support/docs.js";
import { project } from "./support.js";

const SNAPSHOT = "capabilities.snapshot.json";

const IMPORTS = `
import { os } from "@orpc/server";
import { allow, createAgentRuntime, createCapabilityRegistry, definePolicy, deny } from "orpc-agent";
import { z } from "zod";`;

const BODY = `
const cap = definePolicy("cap", ({ input }) => {
  return input.amount > 100 ? deny("TOO_MUCH", "It's too much") : allow();
});
const agent = { description: "Refund.", expose: { mcp: true }, sideEffect: "write", risk: "high" };
const registry = createCapabilityRegistry({
  orders: {
    refund: os
      .meta({ agent: { ...agent, approval: { required: true, minApprovers: 2 }, redact: { output: (all) => null },
        limits: [{ per: "actor", max: 5, windowMs: 3_600_000 }] } })
      .input(z.object({ amount: z.number().max(500) }))
      .handler(() => {}),
    draft: os.meta({ agent: { ...agent, expose: {} } }).handler(() => {}),
  },
  health: os.handler(() => {}),
});
const runtime = createAgentRuntime({ registry, policies: [cap] });
`;
const APP = `${IMPORTS}${BODY}export { registry, runtime };`;

async function snapshotted() {
  const app = project({ "agent.ts": APP });
  expect(await app.run("snapshot", "agent.ts")).toEqual({
    code: 0,
    stdout: `Wrote 2 capabilities to ${SNAPSHOT}.\n`,
    stderr: "",
  });
  return app;
}

test("inspect lists surfaces, gates and what is left out", async () => {
  const { code, stdout } = await project({ "agent.ts": APP }).run("inspect", "agent.ts");
  expect(code).toBe(0);
  expect(stdout).toBe(`Runtime, for every capability
  policy     cap (invocation)
  approvals  expire in 15 min, self-approval refused, any approver
  audit      none

orders.refund  (write, high risk)
  surfaces   mcp
  approval   always, 2 approvers
  limit      5 calls per 1 h for each actor
  redaction  output

Left out: on no surface
  orders.draft

Left out: no meta.agent
  health

1 capability within reach, 2 left out.
`);
});

describe("check", () => {
  test("exits 1 on drift, and with --fail-on widening only on widening", async () => {
    const app = await snapshotted();
    const codes = async () => {
      const runs = [[], ["--fail-on", "widening"]].map((flags) => app.run("check", "agent.ts", ...flags));
      return (await Promise.all(runs)).map(({ code }) => code);
    };
    expect(await codes()).toEqual([0, 0]);
    app.write("agent.ts", APP.replace("max(500)", "max(400)"));
    expect(await codes()).toEqual([1, 0]);
    app.write("agent.ts", APP.replace("> 100", "> 1000"));
    expect(await codes()).toEqual([1, 1]);
  });

  test("reports as text, as JSON and for GitHub, and text from the module stays text", async () => {
    const app = await snapshotted();
    const noisy = APP.replace("max(500)", "max(900)").replace('"cap"', '"50%\\n::error::\\x1b[2J\\u202e"');
    app.write("agent.ts", `console.log("Connected"); ${noisy}`);
    const report = async (...flags) => (await app.run("check", "agent.ts", ...flags)).stdout;
    expect(await report()).toBe(`widening   runtime.policies: cap (invocation) dropped
widening   orders.refund input.amount: maximum was 500, now 900
narrowing  runtime.policies: 50%\\u000a::error::\\u001b[2J\\u202e (invocation) added

3 changes from ${SNAPSHOT}: 2 widening, 1 narrowing, 0 neutral.
To accept them, run: orpc-agent snapshot agent.ts
`);
    expect(JSON.parse(await report("--format", "json"))).toMatchObject({
      ok: false,
      counts: { widening: 2, narrowing: 1, neutral: 0 },
      changes: [{}, { capability: "orders.refund", effect: "widening", field: "input.amount" }, {}],
    });
    expect((await report("--format", "github", "--fail-on", "widening")).split("\n").slice(1, 3)).toEqual([
      `::error file=${SNAPSHOT},title=Capability drift (widening)::orders.refund input.amount: maximum was 500, now 900`,
      `::notice file=${SNAPSHOT},title=Capability drift (narrowing)::runtime.policies: 50%25\\u000a::error::\\u001b[2J\\u202e (invocation) added`,
    ]);
  });

  test("a snapshot that an earlier version wrote shows no drift", async () => {
    const released = join(root, "test/inventory/released/1.snapshot.json");
    expect(await project({ "agent.ts": APP }).run("check", "agent.ts", "--snapshot", released)).toMatchObject({
      code: 0,
    });
  });

  test("so does one that has confirmation, scopes, automatic runs and limits for tenants", async () => {
    const released = join(root, "test/inventory/released/1.tenants.snapshot.json");
    const source = APP.replace("required: true,", 'by: "requester",')
      .replace('risk: "high"', 'risk: "high", adapters: { mcp: { scopes: ["orders:write"] } }')
      .replace('per: "actor"', 'per: "tenant"')
      .replace(
        "policies: [cap]",
        `policies: [cap], approvals: { run: { context: () => ({}) } },
        defaults: { limits: [{ per: "tenant", max: 100, windowMs: 60_000 }] }`,
      );
    const app = project({ "agent.ts": source });
    expect(await app.run("check", "agent.ts", "--snapshot", released)).toMatchObject({ code: 0 });
    expect(await project({ "agent.ts": APP }).run("check", "agent.ts", "--snapshot", released)).toMatchObject({
      code: 1,
    });
  });

  test("reformatting the module changes no byte of the snapshot", async () => {
    const app = await snapshotted();
    const before = app.read(SNAPSHOT);
    const reformatted = APP.replace('"TOO_MUCH", "It\'s too much"', "\n'TOO_MUCH', // why\n'It\\'s too much',\n")
      .replace("allow();", "allow()")
      .replace("(all) =>", "all =>")
      .replace("({ input })", "({ input }: { input: any })");
    app.write("agent.ts", `\ufeff${reformatted.replaceAll("\n", "\r\n")}`);
    expect((await app.run("snapshot", "agent.ts")).code).toBe(0);
    expect(app.read(SNAPSHOT)).toBe(before);
  });

  test("a snapshot saved with a BOM and CRLF, or rearranged by a tool, is the same snapshot", async () => {
    const app = await snapshotted();
    const clean = app.read(SNAPSHOT);
    const reversed = (key, value) => {
      if (key === "capabilities") return value.toReversed();
      return value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
    };
    for (const saved of [`\ufeff${clean.replaceAll("\n", "\r\n")}`, JSON.stringify(JSON.parse(clean), reversed)]) {
      app.write(SNAPSHOT, saved);
      expect(await app.run("check", "agent.ts")).toMatchObject({ code: 0, stdout: `No drift from ${SNAPSHOT}.\n` });
    }
  });

  test("a damaged snapshot is an error that names the cause", async () => {
    const app = await snapshotted();
    const clean = app.read(SNAPSHOT);
    for (const [saved, cause] of [
      ["", "is empty"],
      [Buffer.from(`\ufeff${clean}`, "utf16le"), "UTF-16"],
      [clean.replace("\n", "\n<<<<<<< HEAD\n"), "merge conflict at line 2"],
      [clean.replace("\n", "\n// reviewed\n"), "InvalidCommentToken at line 2"],
      [clean.replace('"version": 1', '"version": 2'), "from a later release"],
      [clean.replace('"high"', '"hihg"'), 'did you mean "high"'],
      [clean.replace("orders.draft", "orders.refund"), "orders.refund is listed twice"],
      ["null", "must be an object"],
    ]) {
      app.write(SNAPSHOT, saved);
      expect(await app.run("check", "agent.ts")).toEqual({
        code: 2,
        stdout: "",
        stderr: expect.stringContaining(cause),
      });
    }
  });

  test.each([
    ["throws", 'throw new Error("DATABASE_URL is not set");', "DATABASE_URL is not set"],
    ["has a syntax error", "export const = 1;", "agent.ts:1"],
    ["exits with 0", "process.exit(0);", "ended the process"],
    ["never finishes loading", "await new Promise(() => {});", "never finished loading"],
    [
      "fails in the background",
      'Promise.reject(new Error("refused")); await new Promise((r) => setTimeout(r, 9e4));',
      "refused",
    ],
    ["has a misspelt option", APP.replace("approval:", "aproval:"), 'did you mean "approval"'],
    ["exports nothing of use", "export const port = 1;", "exports no runtime or registry (it has port)"],
    [
      "exports two runtimes",
      `${APP} export const admin = createAgentRuntime({ registry });`,
      "Choose one with --export",
    ],
  ])("a module that %s is an error, never a verdict", async (_, source, cause) => {
    const app = project({ "agent.ts": source, [SNAPSHOT]: '{ "version": 1, "capabilities": [], "excluded": [] }' });
    expect(await app.run("check", "agent.ts")).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });
  });
});

const REQUIRES = IMPORTS.replace(/import (\{.*\}) from (".*")/g, "const $1 = require($2)");

test.each([
  ["agent.mjs", { "agent.mjs": `${IMPORTS}${BODY}export default await runtime; setInterval(() => {}, 1000);` }],
  ["agent.cjs", { "agent.cjs": `${REQUIRES}${BODY}module.exports = runtime;` }],
  ["agent.js", { "agent.js": `${REQUIRES}${BODY}module.exports = { runtime };` }],
  ["agent.ts", { "agent.ts": `${IMPORTS}${BODY}export const make = async () => ({ runtime });` }, "--export", "make"],
  [
    "src/my agent.ts",
    {
      "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } } // with a comment',
      "src/my agent.ts": 'enum Mode { On } await Mode.On; export * from "@/lib/index.js";',
      "src/lib/index.ts": 'export * from "./runtime";',
      "src/lib/runtime.ts": APP,
    },
  ],
])("%s loads", async (module, files, ...flags) => {
  const { stdout, ...rest } = await project(files).run("inspect", module, "--format", "json", ...flags);
  expect(rest).toEqual({ code: 0, stderr: "" });
  expect(JSON.parse(stdout)).toMatchObject({ runtime: { policies: [{ name: "cap" }] }, excluded: ["health"] });
});

test("a schema with no JSON Schema is warned of, unless the module registers a converter", async () => {
  const old = APP.replace('from "zod"', 'from "zod/v3"');
  const converter = 'import { registerSchemaConverter as r } from "orpc-agent"; r("zod", () => ({ type: "object" }));';
  const app = project({ "bare.ts": old, "converted.ts": converter + old });
  expect((await app.run("snapshot", "bare.ts")).stderr).toContain("the input of orders.refund has no JSON Schema");
  expect((await app.run("snapshot", "converted.ts")).stderr).toBe("");
});

test("a required field that JSON cannot carry fails check, if models are to call it", async () => {
  const app = project();
  const checked = async (field, module = APP) => {
    app.write("agent.ts", module.replace("amount: z.number()", `receipt: ${field}, amount: z.number()`));
    await app.run("snapshot", "agent.ts");
    return app.run("check", "agent.ts");
  };
  expect(await checked("z.file()")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("orders.refund is exposed to models, but JSON cannot carry a file, and receipt is"),
  });
  expect(await checked("z.file().optional()")).toMatchObject({ code: 0, stderr: "" });
  expect((await checked("z.file()", APP.replace("mcp: true", "direct: true"))).code).toBe(0);
});

test("mistakes on the command line exit 2, say what to do, and overwrite nothing", async () => {
  const app = project({ "agent.ts": APP });
  for (const [line, advice] of [
    ["", "Examples:"],
    ["chekc agent.ts", "Did you mean check?"],
    ["check", "MODULE is missing"],
    ["check agent.ts", "Make it with: orpc-agent snapshot agent.ts"],
    ["check agent.ts --fail-on widen", "any, widening"],
    ["inspect nowhere.ts", "nowhere.ts does not exist"],
    ["snapshot agent.ts --snapshot agent.ts", "is not a snapshot"],
  ]) {
    expect(await app.run(...line.split(" ").filter(Boolean))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(advice),
    });
  }
  expect(app.read("agent.ts")).toBe(APP);
});

test.each(["inspect", "snapshot", "check", "audit verify", "audit export"])("%s --help has examples", async (name) => {
  const help = await project().run(...name.split(" "), "--help");
  expect(help).toMatchObject({ code: 0, stdout: expect.stringContaining(`Examples:\n  orpc-agent ${name} `) });
});
