// An application that uses each part of the library, for runtimes other than Node. `createApp` does no I/O.
import { os } from "@orpc/server";
import { agentMeta, createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
import { createConsole } from "orpc-agent/console";
import { createMCPServer } from "orpc-agent/mcp";
import { createWebhookNotifier } from "orpc-agent/notify";
import { z } from "zod";

const SECRET = `whsec_${btoa("s".repeat(32))}`;
const actor = { id: "customer", kind: "user", tenant: "shop" };
const manager = { id: "manager", kind: "user" };
const caller = { actor, context: {} };

const tool = (meta) =>
  os.meta(
    agentMeta({ description: "x", expose: { direct: true, mcp: true }, sideEffect: "write", risk: "low", ...meta }),
  );
const registry = createCapabilityRegistry({
  refund: tool({ approval: { required: true } })
    .input(z.object({ amount: z.number() }))
    .handler(({ input }) => input.amount),
  once: tool({ limits: [{ per: "tenant", max: 1, windowMs: 3_600_000 }] }).handler(() => "ran"),
  stuck: tool({ timeoutMs: 20 }).handler(() => new Promise(() => {})),
  count: tool({ stream: { maxChunks: 1000 } }).handler(async function* () {
    for (let n = 0; n < 600; n++) yield n;
  }),
});

export function createApp(hookUrl, store) {
  const events = [];
  const faults = [];
  const runtime = createAgentRuntime({
    registry,
    approvals: {
      coordinator: store?.approvals,
      notify: [createWebhookNotifier({ url: hookUrl, secret: SECRET })],
      run: { context: () => ({}) },
    },
    limits: store?.limits,
    audit: [({ type }) => events.push(type), ...(store ? [store.audit] : [])],
    onError: (error) => faults.push(`${error.message}: ${error.cause?.stack}`),
  });
  const mcp = createMCPServer(runtime, { createContext: () => caller });
  const page = createConsole(runtime, { authenticate: () => manager, authorize: () => true });
  const outcome = async (id) => {
    const { output, error } = await runtime.invoke(id, undefined, caller);
    return error?.code ?? output;
  };

  return {
    runtime,
    /** Asks over MCP, and leaves the request waiting. */
    async ask() {
      const params = { name: "refund", arguments: { amount: 5 } };
      const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
      const headers = { "content-type": "application/json", accept: "application/json", host: "localhost" };
      const answer = await mcp.fetch(new Request("http://localhost/", { method: "POST", headers, body }));
      await runtime.flush();
      return answer.text();
    },
    async finish() {
      const [{ id }] = await runtime.approvals.list({ status: "pending" });
      await runtime.approvals.decide(id, { status: "approved", approver: manager });
      const calls = [await outcome("once"), await outcome("once"), await outcome("stuck")];
      const chunks = (await outcome("count")).length;
      await runtime.flush();
      return {
        refunded: (await runtime.approvals.get(id)).outcome?.output,
        calls,
        chunks,
        console: (await page(new Request("http://localhost/"))).status,
        starts: events.filter((type) => type === "capability.started").length,
        verified: store && (await store.verifyAudit()).ok,
        faults,
      };
    },
  };
}
