import type { Readable, Writable } from "node:stream";
import { createMCPServer } from "../../../adapters/mcp/index.js";
import { createAgentRuntime, createCapabilityRegistry } from "../../../core/index.js";
import { VERSION } from "../../../version.js";
import { Client } from "../../client/client.js";
import { type Described, toolsOf } from "./tools.js";

const INSTRUCTIONS =
  "orcr runs other coding agents for you. Use agent_ask for one answer; for parallel or longer work use agent_run, " +
  "then agent_wait, and agent_kill when you are done. A new agent knows nothing of this conversation, so put " +
  "everything in its prompt. A path is relative to your own scope unless it starts with /; a uuid always works.";

interface McpSetup {
  /** Default: the methods that the running server describes. */
  methods?: Record<string, unknown>;
  /** Default: this process's standard input and output. */
  streams?: { input: Readable; output: Writable };
}

/** Serves until the client hangs up. It runs beside the server, so that a restart of that ends no MCP session. */
export async function serveMcp({ methods, streams }: McpSetup = {}): Promise<void> {
  const client = new Client({ env: { ...process.env, PWD: process.cwd() }, surface: "mcp" });
  methods ??= (await new Client().call("api.schema", {})).methods;
  const registry = createCapabilityRegistry(toolsOf(client, methods as Record<string, Described>));
  const server = createMCPServer(createAgentRuntime({ registry }), {
    serverInfo: { name: "orcr", version: VERSION },
    instructions: INSTRUCTIONS,
    // Who is calling is for the server to establish, by this process's token or descent.
    createContext: () => ({ actor: { id: "model", kind: "automation" }, context: {} }),
  });
  await (await server.connect(streams)).closed;
}
