// The process that runs approved requests, for the `approvals` suite. It says when each handler starts.
import { os } from "@orpc/server";
import { createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
import { openPostgres, openSqlite } from "./stores.mjs";

const agent = { description: "Refund.", expose: { direct: true }, sideEffect: "write", risk: "high" };
const refund = os.meta({ agent: { ...agent, approval: { required: true } } }).handler(() => void process.send("ran"));

export async function openRuntime(target, approvals) {
  const { store, close } = await (target.startsWith("postgres://") ? openPostgres : openSqlite)(target);
  const runtime = createAgentRuntime({
    registry: createCapabilityRegistry({ refund }),
    approvals: { coordinator: store.approvals, ...approvals },
    audit: store.audit,
  });
  return { runtime, close: () => runtime.close().then(close) };
}

if (process.send) {
  const { close } = await openRuntime(process.argv[2], { run: { context: () => ({}) } });
  process.on("message", () => process.send(process.cpuUsage())).on("disconnect", close);
  process.send("ready");
}
