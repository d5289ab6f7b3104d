import { eventIterator } from "@orpc/server";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { createMCPServer } from "orpc-agent/mcp";
import * as v from "valibot";
import { expect, test } from "vitest";
import { z } from "zod";
import { CLIENTS, connect, overPipes } from "./support/mcp.js";
import { alice, capability, PNG } from "./support/office.mjs";
import { runtimeOf } from "./support/tool.js";

const giving = (schema, output, meta = {}) =>
  capability(meta)
    .output(schema)
    .handler(() => output);

const Tree = z.object({
  get kids() {
    return z.array(Tree);
  },
});
const Total = z.object({ total: z.number() });
const AS_JSON = { type: "image/png", base64: PNG.toString("base64") };

const DESCRIBED = {
  order: giving(z.object({ id: z.string().describe("Its id."), note: z.string().optional() }), { id: "a" }),
  natives: giving(z.object({ at: z.date(), n: z.bigint(), set: z.set(z.url()), map: z.map(z.string(), z.number()) }), {
    at: new Date(0),
    n: 1n,
    set: new Set(["https://é.example/ü"]),
    map: new Map([["a", 1]]),
  }),
  unset: giving(z.object({ any: z.any(), none: z.undefined(), list: z.array(z.number().optional()) }), {
    any: undefined,
    none: undefined,
    list: [undefined],
  }),
  missing: giving(Total.optional(), undefined),
  nothing: giving(z.void(), undefined),
  tree: giving(Tree, { kids: [{ kids: [] }] }),
  forest: giving(z.array(Tree), [{ kids: [] }]),
  pair: giving(z.tuple([z.string()], z.number()), ["a", 1]),
  transformed: giving(z.object({ n: z.string().transform(Number), code: z.string().regex(/^a-$/i) }), {
    n: "1",
    code: "A-",
  }),
  valibot: giving(
    toStandardJsonSchema(v.object({ n: v.pipe(v.string(), v.transform(Number)), at: v.optional(v.date()) })),
    { n: "1" },
  ),
  ark: giving(type({ n: "string.numeric.parse", m: type("string").pipe(Number), at: "Date" }), {
    n: "1",
    m: "2",
    at: new Date(0),
  }),
  stream: capability({ stream: { maxChunks: 2 } })
    .output(eventIterator(Tree))
    .handler(async function* () {
      yield { kids: [{ kids: [] }] };
    }),
};
const UNDESCRIBED = {
  bare: capability().handler(() => 1),
  anything: giving(z.unknown(), 1),
  redacted: giving(Total, { total: 1 }, { redact: { output: () => "hidden" } }),
  file: giving(z.object({ chart: z.file() }), { chart: new File([PNG], "a.png") }),
  bytes: giving(z.instanceof(Uint8Array), PNG),
  written: giving(z.object({ type: z.string(), base64: z.string() }), AS_JSON),
};
const OTHERS = {
  gated: giving(Total, { total: 1 }, { approval: { required: true } }),
  broken: giving(Total, {}),
  texts: giving(z.record(z.string(), z.string()), AS_JSON),
  masked: capability()
    .use(async ({ next }, _input, output) => (await next()) && output({ total: "***" }))
    .output(Total)
    .handler(() => ({ total: 1 })),
};

// Once a client has listed the tools, it throws on any result that its tool's output schema refuses.
test.each(Object.entries(CLIENTS))("the %s client finds each published outputSchema true", async (_, kind) => {
  const runtime = runtimeOf({ ...DESCRIBED, ...UNDESCRIBED, ...OTHERS }, { onError() {} });
  const { client, call, raw } = await connect(
    kind,
    await overPipes(createMCPServer(runtime, { createContext: () => alice })),
  );
  const { tools } = await client.listTools();
  expect(tools.filter(({ outputSchema }) => !outputSchema).map(({ name }) => name)).toEqual(Object.keys(UNDESCRIBED));
  expect(tools[0].outputSchema.properties.data).toEqual({
    type: "object",
    properties: { id: { type: "string", description: "Its id." }, note: { type: "string" } },
    required: ["id"],
  });
  for (const name of Object.keys({ ...DESCRIBED, ...UNDESCRIBED })) {
    expect(Object.keys(JSON.parse((await raw(name)).content[0].text)), name).toEqual(["status", "data"]);
  }
  expect([(await call("gated")).status, (await call("broken")).status]).toEqual(["approval-required", "error"]);
  expect(await call("texts")).toEqual({ status: "ok", otherData: { type: "image/png", attachment: 1 } });
  expect(await call("masked")).toEqual({ status: "ok", otherData: { total: "***" } });
});
