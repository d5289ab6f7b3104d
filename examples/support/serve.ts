// The shop as an MCP server on loopback, with bearer tokens. `npm run serve -- --port 0` takes any free port.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { parseArgs } from "node:util";
import { toModelError } from "orpc-agent";
import { createMCPServer } from "orpc-agent/mcp";
import { createShop, customer, manager } from "./shop.js";
import { holderOf, issueToken } from "./tokens.js";

const { port } = parseArgs({ options: { port: { type: "string", default: "8787" } } }).values;
const customerToken = issueToken(customer);
const managerToken = issueToken(manager);

const { runtime, contextFor } = createShop({
  audit: ({ type, actor, capabilityId }) => console.log(`${type} ${actor.id} ${JSON.stringify(capabilityId) ?? ""}`),
  approvals: {
    onRequest: ({ id, input }) =>
      console.log(`\nWaiting for the manager: ${JSON.stringify(input)}. To approve it (or /reject):
  curl -X POST -H "Authorization: Bearer ${managerToken}" ${origin}/approvals/${id}/approve\n`),
  },
});

const mcp = createMCPServer(runtime, {
  serverInfo: { name: "shop", version: "1.0.0" },
  createContext({ token }) {
    const actor = holderOf(token);
    return actor && { actor, context: contextFor(actor) };
  },
  approvals: { resumeTool: true },
});

/** Deciding is the application's own endpoint: nothing over MCP can do it. */
async function decide(request: IncomingMessage, id: string, verb: string): Promise<[status: number, text: string]> {
  const approver = holderOf(request.headers.authorization?.replace(/^Bearer /, ""));
  if (!approver) return [401, "A bearer token is needed."];
  try {
    const record = await runtime.approvals.decide(id, {
      status: verb === "approve" ? "approved" : "rejected",
      approver,
    });
    return [200, `The request is ${record.status}.`];
  } catch (error) {
    return [409, toModelError(error).message];
  }
}

async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const path = request.url?.split("?")[0] ?? "";
  if (path === "/mcp") return mcp.listener(request, response);
  const [, id, verb] = /^\/approvals\/([\w-]+)\/(approve|reject)$/.exec(path) ?? [];
  const [status, text] =
    id && verb && request.method === "POST" ? await decide(request, id, verb) : [404, "Not found."];
  response.writeHead(status, { "content-type": "text/plain" }).end(`${text}\n`);
}

const server = createServer((request, response) => void route(request, response));
try {
  await once(server.listen(Number(port), "127.0.0.1"), "listening");
} catch (error) {
  console.error(`Cannot listen on port ${port}: ${(error as Error).message}\nTry: npm run serve -- --port 0`);
  process.exit(1);
}
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

console.log(`The shop is an MCP server at ${origin}/mcp. The token below is ${customer.id}'s, until you stop it.

Claude Code:
  claude mcp add --transport http shop ${origin}/mcp --header "Authorization: Bearer ${customerToken}"

Codex:
  export SHOP_TOKEN=${customerToken}
  codex mcp add shop --url ${origin}/mcp --bearer-token-env-var SHOP_TOKEN

Then ask it to refund $400 of order_1001. The audit trail follows; Ctrl-C stops the server.
`);
