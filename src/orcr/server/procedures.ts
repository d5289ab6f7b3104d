// The methods that concern the server as a whole.

import { VERSION } from "../../version.js";
import { STATUSES } from "../contract/agent.js";
import { describeMethods } from "../contract/describe.js";
import { EXIT_CODES, invalidRequest } from "../contract/errors.js";
import type { OrcrEvent } from "../contract/events.js";
import { pathTest } from "../contract/paths.js";
import { implement } from "../contract/procedures.js";
import { PROTOCOL } from "../contract/protocol.js";
import type { Snapshot } from "../contract/schemas/agent.js";
import type { Agents } from "../features/agents/agents.js";
import { statusOf } from "../features/agents/lifecycle.js";
import { viewOf } from "../features/agents/record.js";
import type { Loops } from "../features/loops/loops.js";
import { loopView, pathOf, runView } from "../features/loops/record.js";
import type { TaskRepository } from "../features/tasks/repository.js";
import type { Settings } from "../system/config/settings.js";
import type { Home } from "../system/home.js";
import type { Disk } from "../system/store/disk.js";
import type { EventLog } from "../system/store/events.js";

interface ServerDependencies {
  home: Home;
  settings: Settings;
  events: EventLog;
  disk: Disk;
  agents: Agents;
  loops: Loops;
  tasks: TaskRepository;
  reload(): void;
  stop(): Promise<void>;
}

export function serverProcedures({
  home,
  settings,
  events,
  disk,
  agents,
  loops,
  tasks,
  reload,
  stop,
}: ServerDependencies) {
  const { roster, terminals } = agents;
  const { repository } = loops;

  /** Synchronous, so that it is exactly the state after `events.seq`. */
  function takeSnapshot(matches: (path: string) => boolean): Snapshot {
    return {
      agents: roster
        .active()
        .filter(({ path }) => matches(path))
        .map(viewOf),
      loops: repository.live().flatMap((loop) => (matches(loop.name) ? loopView(repository.home, loop) : [])),
      tasks: tasks.unlanded().flatMap((task) => (matches(task.path) ? tasks.view(task) : [])),
      runs: repository.openRuns().flatMap((run) => (matches(pathOf(run)) ? runView(repository.home, run) : [])),
    };
  }

  return implement({
    "api.schema": () => ({
      protocol: PROTOCOL,
      methods: describeMethods(),
      exit_codes: EXIT_CODES,
    }),

    "server.status": () => {
      const statuses = roster.active().map(({ life }) => statusOf(life));
      const counts = STATUSES.filter((name) => name !== "ended").map((name) => [
        name,
        statuses.filter((status) => status === name).length,
      ]);
      const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
      return {
        pid: process.pid,
        version: VERSION,
        home: home.root,
        terminal: terminals.chosen,
        counts: { live: roster.queue.holders.size, ...Object.fromEntries(counts) },
        resources: { peak_memory_mb: maxRSS / 1024, cpu_ms: (userCPUTime + systemCPUTime) / 1000 },
        warnings: [...settings.warnings, ...(disk.fault ? [disk.fault.message] : [])],
      };
    },

    "server.reload": () => {
      reload();
      return { warnings: settings.warnings };
    },

    "server.stop": () => {
      // After this call's own answer has been written.
      setTimeout(() => void stop(), 10);
      return { pid: process.pid };
    },

    "api.snapshot": ({ input, context }) => ({
      seq: events.seq,
      ...takeSnapshot(pathTest(input.pattern, context.caller.scope)),
    }),

    "events.watch": ({ input, context }) => {
      const matches = pathTest(input.pattern, context.caller.scope);
      const seq = input.since ?? events.seq;
      if (seq > events.seq) throw invalidRequest(`There has been no event ${seq} in this home.`);
      const snapshot = input.since === undefined ? takeSnapshot(matches) : undefined;
      const wanted = (event: OrcrEvent) => !("path" in event) || matches(event.path);
      return { seq, snapshot, events: (signal) => events.follow(seq, wanted, signal) };
    },
  });
}
