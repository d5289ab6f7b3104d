import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { codeBlocks, root, runExample } from "../support/docs.js";
import { CLIENTS, connect } from "./support/mcp.js";

/** What the pages take for granted. */
const GIVEN = `
  import { os } from "@orpc/server";
  import * as core from "orpc-agent";
  const meta = { description: "Where is it?", expose: { aiSdk: true, mcp: true }, sideEffect: "read", risk: "low" } as const;
  const track = core.agentProcedure(os).meta({ agent: meta }).handler(({ context }) => "Sent to " + context.agent?.actor.id);
  const runtime = core.createAgentRuntime({ registry: core.createCapabilityRegistry({ track }) });
  const actor: core.Actor = { id: "customer_1", kind: "user" };
  const context = {};
`;

test("docs/ai-sdk.md", async () => {
  const model = `
    const model: import("ai").LanguageModel = {
      specificationVersion: "v4", provider: "test", modelId: "scripted", supportedUrls: {},
      doStream: () => Promise.reject(),
      async doGenerate({ prompt }: any): Promise<any> {
        const data = prompt.at(-1).content[0].output?.value.data;
        const part = data ? { type: "text", text: data } : { type: "tool-call", toolCallId: "1", toolName: "track", input: "{}" };
        return { content: [part], finishReason: { unified: data ? "stop" : "tool-calls" }, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
      },
    };`;
  const printed = await Promise.all(codeBlocks("docs/ai-sdk.md").map((code) => runExample(GIVEN + model + code)));
  expect(printed).toEqual(["Sent to customer_1\n", "approvals_resume\n"]);
});

test("docs/schemas.md", async () => {
  const use = `
    import * as v from "valibot";
    const bare = core.createCapabilityRegistry({ bare: os.meta({ agent: meta }).input(v.string()).handler(() => {}) });
    const [listed] = await core.createAgentRuntime({ registry: bare }).describe("aiSdk", { actor: { id: "a", kind: "user" }, context: {} });
    console.log(listed?.inputSchema.type);`;
  expect(await runExample(GIVEN + codeBlocks("docs/schemas.md")[0] + use)).toBe("string\n");
});

test("docs/mcp.md over stdio", async () => {
  mkdirSync(join(root, ".scratch"), { recursive: true });
  const cwd = mkdtempSync(join(root, ".scratch", "mcp-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "server.ts"), GIVEN + codeBlocks("docs/mcp.md")[0]);
  const kind = CLIENTS["version 2"];
  const { call } = await connect(
    kind,
    new kind.Stdio({ command: process.execPath, args: ["--import", "tsx", "server.ts"], cwd }),
  );
  expect((await call("track")).data).toBe("Sent to customer_1");
});

test("docs/mcp.md over HTTP", async () => {
  const before = `const port = 0; const verifyToken = async (token?: string) => (token === "good" ? actor : undefined);`;
  const after = `
    import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
    await new Promise((resolve) => server.once("listening", resolve));
    const url = new URL("http://127.0.0.1:" + Object(server.address()).port);
    const client = new Client({ name: "test", version: "1" });
    await client.connect(new StreamableHTTPClientTransport(url, { requestInit: { headers: { authorization: "Bearer good" } } }));
    console.log(Object((await client.callTool({ name: "track" })).structuredContent).data, (await fetch(url)).status);
    await client.close();
    server.close().closeAllConnections();`;
  expect(await runExample(GIVEN + before + codeBlocks("docs/mcp.md")[1] + after)).toBe("Sent to customer_1 401\n");
});

test("docs/mcp.md with OAuth", async () => {
  const after = `
    await new Promise((resolve) => server.once("listening", resolve));
    const origin = "http://127.0.0.1:" + Object(server.address()).port;
    const metadata = await (await fetch(origin + "/.well-known/oauth-protected-resource/mcp")).json();
    console.log((await fetch(origin + "/mcp")).status, Object(metadata).authorization_servers[0]);
    server.close().closeAllConnections();`;
  const printed = await runExample(`${GIVEN}const port = 0;${codeBlocks("docs/mcp.md")[2]}${after}`);
  expect(printed).toBe("401 https://login.shop.example\n");
});

test("docs/mcp.md with OAuth takes no token that names nobody", async () => {
  const verifier = `verifyAccessToken: (token) => ({
    token, clientId: "app", scopes: ["shop"], expiresAt: 2 ** 32, resource: new URL("https://shop.example/mcp"),
    extra: token === "named" ? { sub: "user_1" } : {},
  }),`;
  const after = `
    for (const token of ["named", "nameless"]) {
      const headers = { authorization: "Bearer " + token };
      console.log((await mcp.fetch(new Request("https://shop.example/mcp", { headers }))).status);
    }
    server.close();`;
  const code = codeBlocks("docs/mcp.md")[2].replace("auth: {", `auth: { ${verifier}`);
  expect(await runExample(`${GIVEN}const port = 0;${code}${after}`)).toBe("405\n401\n");
});
