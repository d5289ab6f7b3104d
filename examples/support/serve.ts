// The shop on loopback: an MCP server for the customer's agent, and a console for the manager.
// `npm run serve -- --port 0` takes any free port, and `--store FILE` another database.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { parseArgs } from "node:util";
import type { ApprovalRecord } from "orpc-agent";
import { createConsole } from "orpc-agent/console";
import { createMCPServer } from "orpc-agent/mcp";
import { createShop, customer, isManager, manager, southCustomer, southManager } from "./shop.js";
import { holderOf, issueToken, signIn } from "./tokens.js";

const { port, store: path } = parseArgs({
  options: { port: { type: "string", default: "8787" }, store: { type: "string", default: ".shop/shop.db" } },
}).values;
const customerToken = issueToken(customer);
const southCustomerToken = issueToken(southCustomer);
const managerTokens = new Map([manager, southManager].map((actor) => [actor.tenant, issueToken(actor)]));
// MCP over HTTP has no conversations, so all that one customer does in a run of the server counts as one.
const runId = randomUUID().slice(0, 8);

const linkTo = ({ id }: ApprovalRecord) => `${origin}/console/approvals/${id}`;

const { runtime, store, contextFor } = await createShop({
  path,
  audit: ({ type, actor, capabilityId }) => console.log(`${type} ${actor.id} ${JSON.stringify(capabilityId) ?? ""}`),
  approvals: {
    onRequest: (request) =>
      console.log(`\nWaiting for the manager: ${linkTo(request)}?token=${managerTokens.get(request.actor.tenant)}\n`),
  },
});

const mcp = createMCPServer(runtime, {
  serverInfo: { name: "shop", version: "1.0.0" },
  createContext({ token }) {
    const actor = holderOf(token);
    return actor && { actor, context: contextFor(actor), correlationId: `mcp_${actor.tenant}_${actor.id}_${runId}` };
  },
  approvals: { resumeTool: true, url: linkTo },
});

// Deciding happens here, behind the application's own sign-in: nothing over MCP can do it.
const site = createConsole(runtime, {
  store,
  basePath: "/console",
  title: "Shop console",
  authenticate: signIn,
  authorize: isManager,
});

const server = createServer((request, response) => {
  const { listener } = request.url?.split("?")[0] === "/mcp" ? mcp : site;
  void listener(request, response);
});
try {
  await once(server.listen(Number(port), "127.0.0.1"), "listening");
} catch (error) {
  console.error(`Cannot listen on port ${port}: ${(error as Error).message}\nTry: npm run serve -- --port 0`);
  process.exit(1);
}
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

console.log(`The shop is an MCP server at ${origin}/mcp. The token below is ${customer.id}'s at the north branch, until you stop it.

Claude Code:
  claude mcp add --transport http shop ${origin}/mcp --header "Authorization: Bearer ${customerToken}"

Codex:
  export SHOP_TOKEN=${customerToken}
  codex mcp add shop --url ${origin}/mcp --bearer-token-env-var SHOP_TOKEN

Then ask it to refund $400 of order_1001, and decide as the manager in the console:
  ${origin}/console?token=${managerTokens.get("north")}

The south branch is another tenant, with an order_1001 and a manager of its own:
  ${customer.id}'s token there: ${southCustomerToken}
  its manager's console: ${origin}/console?token=${managerTokens.get("south")}

Approvals, the audit trail and the refund budget are kept in ${path}, and orders beside it. The trail follows; Ctrl-C stops the server.
`);
