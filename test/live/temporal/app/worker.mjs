import { NativeConnection, Worker } from "@temporalio/worker";
import { createActivities } from "orpc-agent/temporal";
import { createApp } from "./runtime.mjs";

const [address, url, signedOut] = process.argv.slice(2);
const { runtime } = await createApp(url);
const worker = await Worker.create({
  connection: await NativeConnection.connect({ address }),
  taskQueue: "shop",
  workflowBundle: { codePath: "bundle.js" },
  stickyQueueScheduleToStartTimeout: "1s",
  // By default a heartbeat is held back until two seconds before it is overdue.
  maxHeartbeatThrottleInterval: "1s",
  activities: createActivities(runtime, {
    createContext: ({ caller }) => {
      const [id, tenant] = caller ? caller.split("@") : [];
      return id && caller !== signedOut && { actor: { id, kind: "user", tenant }, context: {} };
    },
  }),
});
console.log("ready");
await worker.run();
