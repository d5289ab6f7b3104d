import { once } from "node:events";
import { createServer } from "node:http";
import { PassThrough } from "node:stream";
import { fileURLToPath } from "node:url";
import * as v2 from "@modelcontextprotocol/client";
import * as v2Stdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import * as core from "orpc-agent";
import { createMCPServer } from "orpc-agent/mcp";
import { onTestFinished } from "vitest";
import { approvals, createOffice, user } from "./office.mjs";

export const STDIO_SERVER = fileURLToPath(new URL("stdio-server.mjs", import.meta.url));

const second = (options) => ({
  create: (capabilities) => new v2.Client({ name: "test", version: "1" }, { capabilities, ...options }),
  Stdio: v2Stdio.StdioClientTransport,
  Http: v2.StreamableHTTPClientTransport,
  elicit: "elicitation/create",
  call: (client, params, options) => client.callTool(params, options),
});

export const CLIENTS = {
  "version 1": {
    create: (capabilities) => new Client({ name: "test", version: "1" }, { capabilities }),
    Stdio: StdioClientTransport,
    Http: StreamableHTTPClientTransport,
    elicit: ElicitRequestSchema,
    call: (client, params, options) => client.callTool(params, undefined, options),
  },
  "version 2": second({}),
  "version 2, revision 2026-07-28": second({ versionNegotiation: { mode: "auto" } }),
};

/** A server whose tokens are the ids of its users. */
export function officeServer(options = {}, runtimeOptions = {}) {
  const office = createOffice(core, runtimeOptions);
  const createContext = ({ token }) =>
    token?.startsWith("user_") ? { actor: user(token), context: { tenant: "north" } } : undefined;
  const mcp = createMCPServer(office.runtime, { createContext, approvals, ...options });
  onTestFinished(() => mcp.close());
  return { ...office, mcp };
}

export async function listen(listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return new URL(`http://127.0.0.1:${server.address().port}/mcp`);
}

export const overHttp = (kind, url, token = "user_1") =>
  new kind.Http(url, { requestInit: { headers: { authorization: `Bearer ${token}` } } });

/** Stdio's framing over streams in this process, so that a test can reach the runtime too. */
export async function overPipes(mcp) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  await mcp.connect({ input, output });
  return new StdioServerTransport(output, input);
}

export async function connect(kind, transport, onQuestion, elicitation = { url: {} }) {
  const client = kind.create(onQuestion ? { elicitation } : {});
  if (onQuestion) client.setRequestHandler(kind.elicit, ({ params }) => onQuestion(params));
  await client.connect(transport);
  onTestFinished(() => client.close());
  const raw = (name, args, options) => kind.call(client, { name, arguments: args }, options);
  return { client, raw, call: async (...call) => (await raw(...call)).structuredContent };
}
