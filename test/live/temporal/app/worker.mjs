import { NativeConnection, Worker } from "@temporalio/worker";
import { createActivities } from "orpc-agent/temporal";
import { createApp } from "./runtime.mjs";

const [address, url, signedOut] = process.argv.slice(2);
const { runtime, query } = await createApp(url);
const worker = await Worker.create({
  connection: await NativeConnection.connect({ address }),
  taskQueue: "shop",
  workflowBundle: { codePath: "bundle.js" },
  stickyQueueScheduleToStartTimeout: "1s",
  // By default a heartbeat is held back until two seconds before it is overdue.
  maxHeartbeatThrottleInterval: "1s",
  activities: createActivities(runtime, {
    createContext: async ({ caller }) => {
      const [id, tenant] = caller ? caller.split("@") : [];
      // This one is in whichever workspace she last opened, which only her attributes tell.
      const attributes = id === "roamer" ? (await query("SELECT workspace FROM roamer")).rows[0] : undefined;
      return id && caller !== signedOut && { actor: { id, kind: "user", tenant, attributes }, context: {} };
    },
  }),
});
console.log("ready");
await worker.run();
