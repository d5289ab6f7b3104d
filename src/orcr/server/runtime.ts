import { type AgentRuntime, createAgentRuntime, createCapabilityRegistry, untyped } from "../../core/index.js";
import { router } from "../api/router.js";
import type { Server } from "./server.js";

/** The governance runtime that every call to the server passes through. */
export async function createRuntime(_server: Server): Promise<AgentRuntime> {
  return untyped(createAgentRuntime({ registry: createCapabilityRegistry(router) }));
}
