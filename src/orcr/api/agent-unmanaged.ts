import { z } from "zod";
import { matcher, resolvePattern } from "../contract/paths.js";
import { unmanagedAgent } from "../features/agents/unmanaged/found.js";
import { agentsInHerdr } from "../features/agents/unmanaged/herdr.js";
import { agentsInTmux } from "../features/agents/unmanaged/tmux.js";
import { procedure, READS } from "./base.js";

export const unmanaged = procedure("List the agents that the user started by hand in their own tmux or herdr.", READS)
  .input(
    z.strictObject({
      pattern: z.string().max(512).optional().describe("Their paths begin with unmanaged/"),
      agent: z.string().optional().describe("Only this provider's"),
      status: unmanagedAgent.shape.status.optional(),
    }),
  )
  .output(z.object({ agents: z.array(unmanagedAgent) }))
  .handler(async ({ input, context: { server, env } }) => {
    const { settings } = server;
    const matches = matcher(resolvePattern(input.pattern ?? "**", ""));
    const found = await Promise.all([
      agentsInTmux(env, (provider) => settings.tuning(provider).idle_stable_ms),
      agentsInHerdr(env, settings.config.herdr.bin),
    ]);
    const agents = found
      .flat()
      .filter(
        ({ path, agent, status }) =>
          matches(path) && (input.agent ?? agent) === agent && (input.status ?? status) === status,
      );
    return { agents };
  });
