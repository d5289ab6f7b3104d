import { os } from "@orpc/server";
import { createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
import { capturedAudit, testClock } from "orpc-agent/testing";
import { expect } from "vitest";

/** The runtime's tests run on both versions of oRPC. */
export const isOrpc2 = "orderedMiddlewares" in os["~orpc"];

export const requester = { id: "requester", kind: "user" };
export const manager = { id: "manager", kind: "user" };
export const director = { id: "director", kind: "user" };
export const gated = { approval: { required: true } };
export const never = () => new Promise(() => {});

export const agent = (meta = {}) => ({
  agent: {
    description: "Does a thing.",
    expose: { direct: true, aiSdk: true },
    sideEffect: "write",
    risk: "low",
    ...meta,
  },
});

/** A runtime around one capability, `op`, which records the input of every run. */
export function setUp({ meta, input, output, base = os, handler = ({ input }) => input, ...options } = {}) {
  const runs = [];
  let builder = base.meta(agent(meta));
  if (input) builder = builder.input(input);
  if (output) builder = builder.output(output);
  const op = builder.handler((call) => {
    runs.push(call.input);
    return handler(call);
  });
  const audit = capturedAudit();
  const clock = testClock();
  const reported = [];
  const onError = (error) => reported.push(error);
  const runtime = createAgentRuntime({
    registry: createCapabilityRegistry({ op }),
    audit,
    now: clock.now,
    onError,
    ...options,
  });
  const caller = { actor: requester, context: {} };
  const invoke = (value, call) => runtime.invoke("op", value, { ...caller, ...call });
  const approve = (id, approver = manager) => runtime.approvals.decide(id, { status: "approved", approver });
  const request = async (value, call) => {
    const result = await invoke(value, call);
    expect(result.status).toBe("approval-required");
    return result.approval;
  };
  return {
    runtime,
    runs,
    audit,
    clock,
    reported,
    caller,
    invoke,
    approve,
    request,
    resume: (id, call) => runtime.resume(id, { context: {}, ...call }),
    reject: (id, approver = manager) => runtime.approvals.decide(id, { status: "rejected", approver }),
    statusOf: async (id) => (await runtime.approvals.get(id)).status,
    types: () => audit.events().map(({ type }) => type.replace("capability.", "")),
    async approved(value, call) {
      const { id } = await request(value, call);
      await approve(id);
      return id;
    },
  };
}

/** A result's error code, or its status if it has none. */
export const outcome = (result) => result.error?.code ?? result.status;

export function deferred() {
  const parts = {};
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
}

export function problemsOf(build) {
  try {
    build();
  } catch (error) {
    return error.problems;
  }
  throw new Error("It was accepted");
}
