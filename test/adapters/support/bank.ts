// An application in which small transfers need the user's confirmation, and large ones a manager's approval too.
import { z } from "zod";
import { capability, manager } from "./office.mjs";

export function createBank(core, approvals = {}) {
  const [runs, events, faults] = [[], [], []];
  const write = (meta = {}) =>
    capability({ sideEffect: "write", ...meta })
      .input(z.object({ amount: z.number(), note: z.string().optional() }))
      .handler(({ input, context }) => ({ runs: runs.push(`${context.agent.capabilityId} ${input.amount}`) }));
  const over = (limit, demand, phases = ["invocation"]) =>
    core.definePolicy(
      `over-${limit}`,
      ({ input }) =>
        input.amount > limit ? core.requireApproval({ reason: `Over ${limit}.`, ...demand }) : core.allow(),
      { phases },
    );
  const router = {
    send: write({ approval: { required: true, by: "requester" }, policies: [over(1000, {})] }),
    tip: write({ policies: [over(5, { by: "requester" })] }),
    lend: write({ approval: { required: true } }),
    wire: write({ approval: { required: true, by: "requester" }, policies: [over(1000, {}, ["execution"])] }),
    save: write(),
  };
  const runtime = core.createAgentRuntime({
    registry: core.createCapabilityRegistry(router),
    audit: (event) => void events.push(event),
    approvals,
    onError: (error) => void faults.push(error),
  });
  return {
    runtime,
    runs,
    faults,
    decide: (id, status = "approved", comment = undefined) =>
      runtime.approvals.decide(id, { status, comment, approver: manager }),
    eventsOf: (type) => runtime.flush().then(() => events.filter((event) => event.type === `capability.${type}`)),
  };
}
