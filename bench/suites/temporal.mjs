// A governed activity against a plain one that calls the same procedure, on a real Temporal server.
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { call } from "@orpc/server";
import { measure, reportRatio } from "../measure.mjs";
import { withTemporal } from "../temporal.mjs";
import { caller, input, procedure } from "../workload.mjs";

const AT_ONCE = 50;

const WORKFLOWS = `
import { proxyActivities } from "@temporalio/workflow";
import { proxyCapabilities } from "orpc-agent/temporal/workflow";

export async function plain(input, count) {
  const { refund } = proxyActivities({ startToCloseTimeout: "1m" });
  await Promise.all(Array.from({ length: count }, () => refund(input)));
}

export async function governed(input, count) {
  const { invoke } = proxyCapabilities({ caller: "customer_1" });
  await Promise.all(Array.from({ length: count }, () => invoke("refund", input)));
}
`;

await withTemporal(async ({ temporal, project }) => {
  const require = createRequire(join(project.folder, "package.json"));
  const { DefaultLogger, NativeConnection, Runtime, Worker } = require("@temporalio/worker");
  const { createAgentRuntime, createCapabilityRegistry } = require("orpc-agent");
  const { createActivities } = require("orpc-agent/temporal");

  const refund = procedure({ expose: { workflow: true } });
  const runtime = createAgentRuntime({ registry: createCapabilityRegistry({ refund }) });
  const workflowsPath = join(project.folder, "workflows.js");
  writeFileSync(workflowsPath, WORKFLOWS);
  Runtime.install({ logger: new DefaultLogger("ERROR") });
  const connection = await NativeConnection.connect({ address: temporal.address });
  const activities = {
    ...createActivities(runtime, { createContext: () => caller }),
    refund: (given) => call(refund, given, { context: caller.context }),
  };
  const worker = await Worker.create({ connection, taskQueue: "bench", workflowsPath, activities });

  const run = (type, count) => () =>
    temporal.client.workflow.execute(type, { taskQueue: "bench", workflowId: randomUUID(), args: [input, count] });
  // A lone call mostly waits on the server's timers. Many at once are bound by the processor, where a cost would show.
  await worker.runUntil(async () => {
    for (const [count, what] of [
      [1, "A governed Temporal activity, against a plain one"],
      [AT_ONCE, `The same, ${AT_ONCE} at once`],
    ]) {
      const ms = await measure({ plain: run("plain", count), governed: run("governed", count) }, { rounds: 41 });
      reportRatio(what, ms.governed / count, ms.plain / count, { atMost: 1.1 });
    }
  });
  await connection.close();
});
