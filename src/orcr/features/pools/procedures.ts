// This machine's side of pools. Clients talk to Temporal themselves, once these calls have said that they may.

import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { invalidRequest, OrcrError } from "../../contract/errors.js";
import { resolvePattern } from "../../contract/paths.js";
import { implement } from "../../contract/procedures.js";
import type { Env } from "../../contract/protocol.js";
import { providerNames } from "../../providers/index.js";
import { providersIn } from "../../system/config/schema.js";
import type { Settings } from "../../system/config/settings.js";
import type { Home } from "../../system/home.js";
import { poolsOf, reportedFile } from "../../system/home.js";
import { chooseFolder, choosePath } from "../agents/admit.js";
import type { Agents } from "../agents/agents.js";
import { providerNamed } from "../agents/faults.js";
import { NEW_LIFE } from "../agents/lifecycle.js";
import { capOf } from "../agents/queue.js";
import { viewOf } from "../agents/record.js";
import { awaitedMatches } from "../agents/targets.js";
import { assertNarrowDefault, rootsOf } from "./caller.js";

/** It lasts as long as the home, so that a worker that restarts finds its own queue again. */
function workerId(home: Home): string {
  const file = home.workerId;
  // A kill can leave it empty.
  if (!statSync(file, { throwIfNoEntry: false })?.size)
    writeFileSync(file, `${hostname().slice(0, 64)}-${randomBytes(4).toString("hex")}\n`, { flush: true });
  return readFileSync(file, "utf8").trim();
}

function isInstalled(settings: Settings, name: string, env: Env): boolean {
  try {
    return Boolean(
      providerNamed(name, settings.config).locate(
        env as Record<string, string>,
        settings.config.defaults.providers[name]?.bin,
      ),
    );
  } catch {
    return false;
  }
}

export function poolProcedures({ home, settings, agents }: { home: Home; settings: Settings; agents: Agents }) {
  const { roster } = agents;
  return implement({
    "pool.submit": ({ input: { pool, labels = {}, retry = 0, prompt: _, ...input }, context: { caller } }) => {
      if (input.raw || input.trust || input.args?.length) {
        throw invalidRequest(
          "A pooled agent takes no --raw, --trust or provider arguments: those are for the worker's owner.",
        );
      }
      const path = choosePath(roster, input, caller.scope);
      const { defaults } = settings.config;
      const provider = providerNamed(input.agent ?? defaults.agent, settings.config).name;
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
    },

    "pool.ls": ({ context: { caller } }) => ({
      pools: caller.kind === "owner" ? poolsOf(home) : [],
      scope: caller.scope,
    }),

    "pool.join": ({ input }) => {
      mkdirSync(home.pools, { recursive: true });
      writeFileSync(join(home.pools, input.pool), "");
      return { pools: poolsOf(home) };
    },

    "pool.leave": ({ input }) => {
      if (!poolsOf(home).includes(input.pool))
        throw new OrcrError("not_found", `This home has not joined the pool ${input.pool}.`);
      for (const file of [join(home.pools, input.pool), reportedFile(home, input.pool)]) rmSync(file, { force: true });
      return { pools: poolsOf(home) };
    },

    "pool.awaited": ({ input, context: { caller } }) => ({
      agents: awaitedMatches(roster, resolvePattern(input.pattern, caller.scope)).map(viewOf),
    }),

    "pool.serve": async ({ input, context: { env } }) => {
      await agents.terminals.check();
      assertNarrowDefault(home, settings, input.folder, env);
      return {
        worker: workerId(home),
        providers: providersIn(settings.config, providerNames).filter((name) => isInstalled(settings, name, env)),
        roots: rootsOf(settings, input.folder).map((root) => chooseFolder(root, "/")),
        max_permissions: settings.config.worker.max_permissions,
      };
    },

    "pool.state": ({ context: { caller } }) => {
      const { concurrency, worker } = settings.config;
      const active = roster.active();
      const free = providersIn(settings.config, providerNames).map((name) => [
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
    },
  });
}
