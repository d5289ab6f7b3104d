import { randomUUID } from "node:crypto";
import { z } from "zod";
import { target } from "../contract/schemas/fields.js";
import { releaseLease, renewLease } from "../features/agents/leases.js";
import { findTarget, procedure, WRITES } from "./base.js";

const HEARTBEATS_PER_LEASE = 3;
const SLOWEST_HEARTBEAT_MS = 60_000;

export const attach = procedure(
  "Take a lease that keeps an agent from clean-up, and get the command that shows its pane.",
  WRITES,
)
  .input(z.strictObject({ target, takeover: z.boolean().default(false) }))
  .output(
    z.object({
      uuid: z.string(),
      path: z.string(),
      argv: z.array(z.string()),
      lease: z.string(),
      heartbeat_ms: z.number(),
    }),
  )
  .handler(async ({ input, context }) => {
    const { fleet, settings } = context.server;
    const { uuid, path } = findTarget(context, input.target);
    const { id, terminal } = await fleet.pane(uuid);
    const argv = await terminal.attachArgv(id, input);
    const lease = randomUUID();
    renewLease(fleet, uuid, lease);
    const heartbeat_ms = Math.min(settings.ms("attach_lease_ttl") / HEARTBEATS_PER_LEASE, SLOWEST_HEARTBEAT_MS);
    return { uuid, path, argv, lease, heartbeat_ms };
  });

export const heartbeat = procedure("Renew an attach lease, or give it up.", { sideEffect: "write", risk: "low" })
  .input(z.strictObject({ target, lease: z.uuid(), release: z.boolean().optional() }))
  .output(z.object({}))
  .handler(({ input, context }) => {
    (input.release ? releaseLease : renewLease)(
      context.server.fleet,
      findTarget(context, input.target).uuid,
      input.lease,
    );
    return {};
  });
