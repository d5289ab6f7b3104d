// This machine's side of pools. Clients talk to Temporal themselves, once these calls have said that they may.
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join as joinPath } from "node:path";
import { z } from "zod";
import { runInput } from "../../api/agent-run.js";
import { procedure, READS, WRITES } from "../../api/base.js";
import { poolsFolder, poolsOf } from "../../client/pool/membership.js";
import { PERMISSION_MODES } from "../../contract/agent.js";
import { invalidRequest, OrcrError } from "../../contract/errors.js";
import type { Env } from "../../contract/protocol.js";
import { agent } from "../../contract/schemas/agent.js";
import { providerNames } from "../../providers/index.js";
import type { Server } from "../../server/server.js";
import type { Home } from "../../system/home.js";
import { chooseFolder, choosePath } from "../agents/admit.js";
import { providerNamed } from "../agents/faults.js";
import { NEW_LIFE } from "../agents/lifecycle.js";
import { capOf } from "../agents/queue.js";
import { viewOf } from "../agents/record.js";
import { assertNarrowDefault, rootsOf } from "./caller.js";

/** A worker listens on one queue for each provider and each subset of its labels. */
const MAX_LABELS = 4;

const pool = z.string().regex(/^[a-z0-9_]{1,64}$/, "must be 1 to 64 of a-z, 0-9 and _");
const word = /^[\w.-]{1,32}$/;
const labels = z
  .record(z.string(), z.string())
  .refine(
    (given) =>
      Object.entries(given)
        .flat()
        .every((text) => word.test(text)),
    "each key and value must be 1 to 32 letters, digits, _, . and -",
  )
  .refine((given) => Object.keys(given).length <= MAX_LABELS, `give at most ${MAX_LABELS}`);
const pools = z.object({ pools: z.array(z.string()) });
const permissions = z.enum(PERMISSION_MODES);

const placement = {
  /** Run it on a worker of this pool, with that worker's environment. `cwd` then starts from the worker's first root. */
  pool,
  /** Only on a worker that has all of these. */
  labels: labels.optional(),
  /** How many times it may start again elsewhere if its machine is lost. Default: 0. */
  retry: z.int().min(0).max(10).optional(),
};

export type Placement = Partial<z.input<z.ZodObject<typeof placement>>>;

export const submit = procedure("Check a request for a pooled agent, and give what to queue in Temporal.", WRITES)
  .input(runInput.extend(placement))
  .output(z.object({ agent, labels, retry: z.number(), input: runInput.extend({ usualPermissions: permissions }) }))
  .handler(({ input: { pool, labels = {}, retry = 0, prompt: _, ...input }, context: { server, caller } }) => {
    if (input.raw || input.trust || input.args?.length) {
      throw invalidRequest(
        "A pooled agent takes no --raw, --trust or provider arguments: those are for the worker's owner.",
      );
    }
    const { defaults } = server.settings.config;
    const path = choosePath(server.fleet, input, caller.scope);
    const provider = providerNamed(input.agent ?? defaults.agent).name;
    const { gc = defaults.gc, cwd = "", model, effort, permissions = defaults.permissions } = input;
    const now = Date.now();
    const unplaced = { uuid: "", dataDir: "", life: NEW_LIFE, order: 0, launches: 0, released: false };
    const view = viewOf({
      ...unplaced,
      path,
      provider,
      cwd,
      gc,
      permissions,
      launch: { model, effort },
      createdAt: now,
      statusAt: now,
    });
    return {
      agent: { ...view, pool, worker: null },
      labels,
      retry,
      input: { ...input, name: undefined, path, agent: provider, gc, usualPermissions: defaults.permissions },
    };
  });

export const ls = procedure("List the pools whose agents the caller reaches from here.", READS)
  .input(z.strictObject({}))
  .output(pools.extend({ scope: z.string() }))
  .handler(({ context: { server, caller } }) => ({
    pools: caller.kind === "owner" ? poolsOf(server.home) : [],
    scope: caller.scope,
  }));

export const join = procedure("Have commands here reach a pool's agents too.", WRITES)
  .input(z.strictObject({ pool }))
  .output(pools)
  .handler(({ input, context: { server } }) => {
    mkdirSync(poolsFolder(server.home), { recursive: true });
    writeFileSync(joinPath(poolsFolder(server.home), input.pool), "");
    return { pools: poolsOf(server.home) };
  });

export const leave = procedure("Stop looking for agents in a pool. They carry on.", WRITES)
  .input(z.strictObject({ pool }))
  .output(pools)
  .handler(({ input, context: { server } }) => {
    if (!poolsOf(server.home).includes(input.pool))
      throw new OrcrError("not_found", `This home has not joined the pool ${input.pool}.`);
    rmSync(joinPath(poolsFolder(server.home), input.pool));
    return { pools: poolsOf(server.home) };
  });

/** It lasts as long as the home, so that a worker that restarts finds its own queue again. */
function workerId(home: Home): string {
  const file = joinPath(home.root, "worker-id");
  if (!existsSync(file))
    writeFileSync(file, `${hostname().slice(0, 64)}-${randomBytes(4).toString("hex")}\n`, { flush: true });
  return readFileSync(file, "utf8").trim();
}

function isInstalled({ settings }: Server, name: string, env: Env): boolean {
  try {
    return Boolean(
      providerNamed(name).locate(env as Record<string, string>, settings.config.defaults.providers[name]?.bin),
    );
  } catch {
    return false;
  }
}

export const serve = procedure("Say what a worker that starts in a folder offers a pool.", WRITES)
  .input(z.strictObject({ pool, labels, folder: z.string() }))
  .output(
    z.object({
      worker: z.string(),
      providers: z.array(z.string()),
      roots: z.array(z.string()),
      max_permissions: permissions,
    }),
  )
  .handler(async ({ input, context: { server, env } }) => {
    await server.fleet.terminals.check();
    assertNarrowDefault(server, input.folder, env);
    return {
      worker: workerId(server.home),
      providers: providerNames.filter((name) => isInstalled(server, name, env)),
      roots: rootsOf(server, input.folder).map((root) => chooseFolder(root, "/")),
      max_permissions: server.settings.config.worker.max_permissions,
    };
  });

export const state = procedure("For a worker: the pool's agents here, the paths in use and the free slots.", READS)
  .input(z.strictObject({}))
  .output(
    z.object({
      agents: z.array(agent),
      paths: z.array(z.string()),
      free: z.record(z.string(), z.number()),
      max_permissions: permissions,
    }),
  )
  .handler(({ context: { server, caller } }) => {
    const { concurrency, worker } = server.settings.config;
    const active = server.fleet.roster.active();
    const free = providerNames.map((name) => [
      name,
      capOf(concurrency, name) - active.filter(({ provider }) => provider === name).length,
    ]);
    return {
      // One that was resumed here has ended for the pool, and is the owner's now.
      agents: active.filter(({ parent, launch }) => parent?.id === caller.id && !launch.resume).map(viewOf),
      paths: active.map(({ path }) => path),
      free: { ...Object.fromEntries(free), max: concurrency.max - active.length },
      max_permissions: worker.max_permissions,
    };
  });
