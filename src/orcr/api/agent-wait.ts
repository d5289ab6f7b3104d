import { z } from "zod";
import { parseDuration } from "../contract/duration.js";
import { duration, targets } from "../contract/schemas/fields.js";
import { resolveTargets } from "../features/agents/targets.js";
import { FOR_MODELS, procedure, READS } from "./base.js";

export const wait = procedure(
  "Open a subscription that ends with wait.done once all the targets are settled at the same moment.",
  { ...READS, ...FOR_MODELS },
)
  .input(z.strictObject({ targets, timeout: duration.optional() }))
  .output(z.object({ subscription: z.string(), uuids: z.array(z.string()).describe("Wait on these after a restart") }))
  .handler(({ input, context: { server, caller, subscribe } }) => {
    const uuids = resolveTargets(server.fleet.roster, input.targets, caller.scope).map(({ uuid }) => uuid);
    const subscription = subscribe((sink) => {
      let flowing = true;
      return server.fleet.waits.open({
        uuids,
        waiter: caller.id,
        timeoutMs: input.timeout === undefined ? undefined : parseDuration(input.timeout),
        onError: sink.close,
        onEvent(event) {
          // Progress is only news, so a reader that is behind does without it.
          if (event.type === "wait.progress" && !flowing) return;
          flowing = sink.send(server.events.seq, event);
          if (event.type === "wait.done") sink.close();
          else if (!flowing) sink.onDrain(() => (flowing = true));
        },
      });
    });
    return { subscription, uuids };
  });
