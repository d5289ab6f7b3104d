import { parseLabels } from "../../../client/pool/membership.js";
import { parseDuration } from "../../../contract/duration.js";
import { EXIT_CODES, errorBody, invalidRequest } from "../../../contract/errors.js";
import { command } from "../command.js";
import { note, print } from "../output.js";

const LEAST_LOST_AFTER_MS = 5000;

export const worker = command({
  name: "worker",
  summary: "Take work from a pool of machines, on Temporal",
  options: {
    pool: { value: "NAME", help: "The pool to take work from" },
    label: { value: "KEY=VALUE", multiple: true, help: "What this machine offers; at most 4" },
    "lost-after": {
      value: "DURATION",
      help: "How long this worker may be away before its agents are lost (default: 2m)",
    },
  },
  examples: ["orcr worker --pool build", "orcr worker --pool build --label os=linux --label gpu=yes"],
  async run({ client, json, options: { pool, label, "lost-after": lostAfter = "2m" } }) {
    if (pool === undefined) throw invalidRequest("Name the pool with --pool. See: orcr worker --help");
    const lostAfterMs = parseDuration(lostAfter, "--lost-after");
    if (lostAfterMs < LEAST_LOST_AFTER_MS) throw invalidRequest("--lost-after must be at least 5s.");
    const labels = parseLabels(label) ?? {};
    const { runWorker } = await import("../../worker/worker.js");
    let isRunning = false;
    await runWorker(client, {
      pool,
      labels,
      lostAfterMs,
      onReady(result) {
        isRunning = true;
        const { worker, providers, roots, max_permissions } = result;
        const text = `${worker} takes work from the pool ${pool}: ${providers.join(", ")}, in ${roots.join(", ")}, with permissions up to ${max_permissions}.`;
        print(json ? JSON.stringify({ ok: true, result }) : text);
      },
    }).catch((error) => {
      if (!isRunning) throw error;
      // Temporal's other workers would keep the process alive, with nobody to notice.
      const { code, message } = errorBody(error);
      note(`error: ${code}: ${message}`);
      process.exit(EXIT_CODES[code]);
    });
    return undefined;
  },
});

export const ls = command({
  name: "pool ls",
  summary: "List the pools that commands here reach",
  examples: ["orcr pool ls"],
  async run({ client }) {
    const { pools } = await client.call("pool.ls", {});
    return { result: { pools }, text: pools.join("\n") || undefined };
  },
});

const change = (verb: "join" | "leave", summary: string) =>
  command({
    name: `pool ${verb}`,
    summary,
    args: ["NAME"],
    examples: [`orcr pool ${verb} build`],
    run: async ({ client, args: [pool = ""] }) => ({ result: await client.call(`pool.${verb}`, { pool }) }),
  });

export const join = change("join", "Reach a pool's agents from here, without taking its work");
export const leave = change("leave", "Stop looking for agents in a pool");
