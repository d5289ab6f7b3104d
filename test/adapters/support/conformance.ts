import { setTimeout as sleep } from "node:timers/promises";
import { createMCPServer } from "orpc-agent/mcp";
import { alice, capability } from "./office.mjs";
import { runtimeOf } from "./tool.js";

/** The tools that the MCP conformance suite calls by name. */
const router = {
  test_simple_text: capability().handler(() => "Some text."),
  test_error_handling: capability().handler(() => Promise.reject(new Error("On purpose."))),
  test_tool_with_progress: capability({ stream: { maxChunks: 3 } }).handler(async function* () {
    for (const percent of [0, 50, 100]) {
      yield percent;
      await sleep(50);
    }
  }),
};

export const conformanceServer = () => createMCPServer(runtimeOf(router), { createContext: () => alice });
