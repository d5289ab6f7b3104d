// The shop as an MCP server over stdio. Whoever starts the process is the customer, so there is no token.
import { randomUUID } from "node:crypto";
import { createMCPServer } from "orpc-agent/mcp";
import { createShop, customer } from "./shop.js";

// Standard output carries the protocol, so the audit trail goes to standard error.
const { runtime, contextFor } = await createShop({
  audit: (event) => console.error(event.type, event.capabilityId ?? ""),
});

const correlationId = `stdio_${randomUUID()}`;

await createMCPServer(runtime, {
  serverInfo: { name: "shop", version: "1.0.0" },
  createContext: () => ({ actor: customer, context: contextFor(customer), correlationId }),
  approvals: { resumeTool: true },
}).connect();
