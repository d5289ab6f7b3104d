// The server's methods as procedures that pass each call on. The server validates, governs and audits it.
import { type AnyProcedure, ORPCError, os } from "@orpc/server";
import { z } from "zod";
import { agentProcedure, type JsonSchema, type Risk, type SideEffect } from "../../../core/index.js";
import type { Client } from "../../client/client.js";
import { DECLARED_ERRORS, OrcrError } from "../../contract/errors.js";
import type { Method } from "../../contract/index.js";
import { askAndRead, LONGEST_WAIT, waitAndRead } from "./waiting.js";

/** One method, as `api.schema` describes it. */
export interface Described {
  description: string;
  side_effect: SideEffect;
  risk: Risk;
  mcp: boolean;
  params: JsonSchema & { properties: Record<string, JsonSchema> };
}

type ToolHandler = (input: never, signal?: AbortSignal) => Promise<unknown>;

/** A model is not offered these. `peek` is for scripts, and the server refuses the rest from a model. */
const UNOFFERED = ["raw", "trust", "args", "peek"];
/** The client's own patience is the real bound. */
const TIMEOUT_MS = 24 * 3_600_000;

const WAIT = `Wait until agents finish their turns, block or end, and get their answers. It returns after timeout (default ${LONGEST_WAIT}); if timed_out is true, call it again.`;
const ASK = `Start an agent for one question, wait for its answer, and end it. If it needs more than ${LONGEST_WAIT}, carry on with agent_wait.`;

/** Shows `params` to the model, and lets through whatever passes `check`. */
function listedAs(params: Described["params"], check: z.ZodType) {
  const properties = Object.fromEntries(
    Object.entries(params.properties).filter(([name]) => !UNOFFERED.includes(name)),
  );
  const describe = () => ({ ...params, properties });
  const { validate } = check["~standard"];
  return {
    "~standard": { version: 1 as const, vendor: "orcr", validate, jsonSchema: { input: describe, output: describe } },
  };
}

function tool({ description, side_effect, risk, params }: Described, send: ToolHandler, required: z.ZodRawShape = {}) {
  return agentProcedure(os)
    .meta({ agent: { description, sideEffect: side_effect, risk, expose: { mcp: true }, timeoutMs: TIMEOUT_MS } })
    .errors(DECLARED_ERRORS)
    .input(listedAs(params, z.looseObject(required)))
    .handler(async ({ input, signal }) => {
      try {
        return await send(input as never, signal);
      } catch (error) {
        if (!(error instanceof OrcrError)) throw error;
        throw new ORPCError(error.code, {
          ...DECLARED_ERRORS[error.code],
          message: error.message,
          data: error.details,
        });
      }
    });
}

export function toolsOf(client: Client, methods: Record<string, Described>): Record<string, AnyProcedure> {
  const tools: Record<string, AnyProcedure> = {};
  for (const [method, described] of Object.entries(methods)) {
    if (!described.mcp) continue;
    const name = method.replaceAll(".", "_");
    if (method === "agent.wait") {
      const input = { targets: z.array(z.string()), timeout: z.string().optional() };
      tools[name] = tool({ ...described, description: WAIT }, (...call) => waitAndRead(client, ...call), input);
    } else tools[name] = tool(described, (input) => client.call(method as Method, input));
    if (method !== "agent.run") continue;
    const asking = { ...described, description: ASK, params: { ...described.params, required: ["prompt"] } };
    tools.agent_ask = tool(asking, (...call) => askAndRead(client, ...call), { prompt: z.string() });
  }
  return tools;
}
