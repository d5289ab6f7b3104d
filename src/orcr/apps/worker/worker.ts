// `orcr worker`: Temporal's workers for one pool, in front of this machine's own server.
import { fileURLToPath } from "node:url";
import type * as WorkerSdk from "@temporalio/worker";
import type { Client } from "../../client/client.js";
import { Pool } from "../../client/pool/pool.js";
import { connect, loadSdk, loadSettings, unreachable } from "../../client/pool/temporal.js";
import { type ClaimActivities, claimQueue, type Labels, poolQueue, workerQueue } from "../../client/pool/wire.js";
import { watch } from "../../client/subscribe.js";
import { messageOf } from "../../contract/errors.js";
import type { Output } from "../../contract/index.js";
import { Capacity } from "./capacity.js";
import { HostClient } from "./client.js";

const FENCE_MS = 5000;
/** The SDK warns of each queue that carries only workflows or only activities, as all of these do. */
const ONE_KIND_OF_TASK = /^No (workflows|activities) registered/;
const ONE_SLOT = { type: "fixed-size", numSlots: 1 };

export interface WorkerOptions {
  pool: string;
  labels: Labels;
  lostAfterMs: number;
  onReady(joined: Output<"pool.serve">): void;
}

const subsetsOf = (labels: Labels) =>
  Object.entries(labels).reduce<Labels[]>(
    (sets, [key, value]) => sets.flatMap((set) => [set, { ...set, [key]: value }]),
    [{}],
  );

/** Ends the agents that the pool gave up on, or killed, while this worker was away. */
async function fence(client: HostClient, capacity: Capacity, pool: Pool, worker: string, followed: Set<string>) {
  await capacity.refresh();
  for (const { uuid, path } of capacity.agents.filter((agent) => !followed.has(agent.uuid))) {
    const now = await pool.at(path);
    const isWanted = now?.worker === worker && now.agent.status !== "ended" && (now.localId ?? uuid) === uuid;
    if (!isWanted) await client.call("agent.kill", { targets: [uuid] });
  }
}

/** Runs until the process ends. Its agents outlive it, and a worker that starts in the same home picks them up. */
export async function runWorker(owner: Client, { pool, labels, lostAfterMs, onReady }: WorkerOptions): Promise<void> {
  const [{ Worker, NativeConnection, Runtime, DefaultLogger }] = loadSdk<[typeof WorkerSdk]>([
    "worker",
    "workflow",
    "activity",
    "common",
    "client",
    "envconfig",
  ]);
  const { waiting } = await import("../../../adapters/temporal/sdk.js");
  const { hostActivities } = await import("./host.js");
  const folder = process.cwd();
  const joined = await owner.call("pool.serve", { pool, labels, folder });
  const { worker, providers } = joined;
  const view = new Pool(pool, await connect(owner.env));
  // It fails now, and plainly, if the namespace is wrong.
  await view.temporal.use(({ workflowService, options }) =>
    workflowService.describeNamespace({ namespace: options.namespace }),
  );
  await owner.call("pool.join", { pool });

  const client = new HostClient(owner.env, { name: pool, folder });
  const capacity = new Capacity(client);
  const followed = new Set<string>();
  const events = await watch(client);
  await fence(client, capacity, view, worker, followed);

  const logger = new DefaultLogger("WARN");
  const log = logger.log.bind(logger);
  logger.log = (level, message, meta) => ONE_KIND_OF_TASK.test(message) || log(level, message, meta);
  // Without signal handlers the process just ends, and Temporal hands its tasks to the next one.
  Runtime.install({ logger, shutdownSignals: [] });
  const { namespace, options } = loadSettings(owner.env);
  const connection = await NativeConnection.connect(options).catch((error) => {
    throw unreachable(options.address, error);
  });
  const create = (taskQueue: string, rest: object) =>
    Worker.create({ connection, namespace, identity: worker, taskQueue, ...rest });

  const claims = (provider: string): ClaimActivities => ({
    async claim(ticket, path) {
      if (await capacity.reserve(ticket, provider, path)) return { worker, lostAfterMs };
      throw waiting("NoRoom", `${worker} has no room for ${path}.`);
    },
  });
  const claimers = providers.flatMap((provider) =>
    subsetsOf(labels).map((set) =>
      create(claimQueue(pool, provider, set), {
        activities: claims(provider),
        maxConcurrentActivityTaskPolls: 1,
        tuner: {
          activityTaskSlotSupplier: capacity.slots(provider),
          workflowTaskSlotSupplier: ONE_SLOT,
          localActivityTaskSlotSupplier: ONE_SLOT,
          nexusTaskSlotSupplier: ONE_SLOT,
        },
      }),
    ),
  );
  const workers = await Promise.all([
    create(poolQueue(pool), {
      workflowsPath: fileURLToPath(new URL("./workflows.js", import.meta.url)),
      // How long a workflow stays tied to a worker that has died.
      stickyQueueScheduleToStartTimeout: "2s",
      maxCachedWorkflows: 200,
    }),
    create(workerQueue(pool, worker), {
      activities: hostActivities(client, capacity, followed),
      // These only wait. The caps are what limit the work.
      maxConcurrentActivityTaskExecutions: 10_000,
    }),
    ...claimers,
  ]);

  const report = (error: unknown) => owner.warn(messageOf(error));
  const fenceLater = () =>
    setTimeout(() => void fence(client, capacity, view, worker, followed).catch(report).finally(fenceLater), FENCE_MS);
  async function trackCapacity() {
    for await (const event of events) {
      const mayFree = event.type === "agent.status" && event.agent.status === "ended";
      if (mayFree || event.type === "agent.created" || event.type === "config.reloaded")
        await capacity.refresh().catch(report);
    }
  }
  fenceLater();
  const running = Promise.all([trackCapacity(), ...workers.map((each) => each.run())]);
  onReady(joined);
  await running;
}
