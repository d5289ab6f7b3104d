import * as audit from "../features/approvals/audit.js";
import * as approval from "../features/approvals/procedures.js";
import * as pool from "../features/pools/procedures.js";
import * as usage from "../features/usage/procedures.js";
import { attach, heartbeat } from "./agent-attach.js";
import { interrupt, kill, send } from "./agent-control.js";
import { get, lastResponse, logs, ls, screen } from "./agent-read.js";
import { resume } from "./agent-resume.js";
import { run } from "./agent-run.js";
import { unmanaged } from "./agent-unmanaged.js";
import { wait } from "./agent-wait.js";
import * as site from "./console.js";
import * as loop from "./loop.js";
import * as loopLogs from "./loop-logs.js";
import * as loopRun from "./loop-run.js";
import { prune } from "./prune.js";
import { schema } from "./schema.js";
import * as server from "./server.js";
import { snapshot, watch } from "./watch.js";

/** The whole API. A method's name is its path here, such as `agent.run`. */
export const router = {
  agent: {
    run,
    send,
    wait,
    ls,
    unmanaged,
    get,
    logs,
    lastResponse,
    screen,
    attach,
    heartbeat,
    interrupt,
    kill,
    resume,
  },
  api: { schema, snapshot },
  approval: { ...approval },
  audit: { ...audit },
  console: { ...site },
  usage: { ...usage },
  events: { watch },
  loop: {
    create: loop.create,
    ls: loop.ls,
    pause: loop.pause,
    resume: loop.resume,
    rm: loop.rm,
    ...loopLogs,
    run: { start: loopRun.start, stop: loopRun.stop, ls: loopRun.ls },
  },
  pool: { ...pool },
  prune,
  server: { ...server },
};
