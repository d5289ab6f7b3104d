import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import type { Env } from "../../contract/protocol.js";
import { type PaneSpec, type Terminal, unlessGone } from "../terminal.js";
import { HerdrCommand } from "./command.js";
import { typeInto } from "./input.js";
import { claimSession, type HerdrSession, locateSession, socketOf } from "./ownership.js";
import { labelOf, Panes } from "./panes.js";
import { ensureServer } from "./server.js";
import { callHerdr } from "./wire.js";

export interface HerdrOptions {
  home: string;
  /** `herdr.bin` and `herdr.session`, read at each use. */
  settings(): { bin: string; session: string };
  /** Where to find herdr and its configuration folder. Default: `process.env`. */
  env?: Env;
}

/** The active workspace, if someone has split it. A new pane would copy the size of one of its parts. */
async function splitWorkspace(socket: string): Promise<string | undefined> {
  const { panes } = await callHerdr(socket, "pane.list", {});
  const active = panes.find(({ focused }) => focused);
  return panes.filter(({ tab_id }) => tab_id === active?.tab_id).length > 1 ? active?.workspace_id : undefined;
}

/** A workspace for each pane: herdr lists them by name, and removes each with its pane. */
async function openPane(socket: string, { id, title, argv, cwd }: PaneSpec) {
  const split = await splitWorkspace(socket);
  const { tab } = await callHerdr(socket, "workspace.create", { label: title, cwd, focus: split !== undefined });
  try {
    // Naming the tab replaces it, and with it the shell that every workspace starts with.
    const root = { type: "pane", command: argv, cwd, label: labelOf(id) } as const;
    const { layout } = await callHerdr(socket, "layout.apply", {
      tab_id: tab.tab_id,
      tab_label: title,
      focus: false,
      root,
    });
    return (await callHerdr(socket, "pane.get", { pane_id: layout.root.pane_id })).pane;
  } catch (error) {
    await callHerdr(socket, "workspace.close", { workspace_id: tab.workspace_id }).catch(() => {});
    throw error;
  } finally {
    if (split) await callHerdr(socket, "workspace.focus", { workspace_id: split }).catch(() => {});
  }
}

/** Panes in a herdr session that this home owns. No other session is ever written to. */
export function createHerdr({ home: given, settings, env = process.env }: HerdrOptions): Terminal {
  const home = realpathSync(given);
  const panes = new Panes(home);
  const command = () => new HerdrCommand(settings().bin, env);
  let preparing: Promise<HerdrSession> | undefined;
  /** Panes open one at a time, since each may move the focus. */
  let opening: Promise<unknown> = Promise.resolve();

  async function prepareSession(): Promise<HerdrSession> {
    const herdr = command();
    const session = await locateSession(herdr, home, settings().session);
    claimSession(home, session);
    if (await ensureServer(herdr, session)) {
      for (const pane of await panes.in(session)) if (!pane.genuine) await panes.close(pane);
    }
    return session;
  }

  const paste: Terminal["paste"] = async (id, pieces, keys = []) => typeInto(await panes.find(id), pieces, keys);

  return {
    name: "herdr",
    // herdr's own variables are left out: with them an agent's `herdr` command would reach the panes of the others.
    paneVariables: ["TERM", "COLORTERM"],
    async version() {
      const herdr = command();
      const version = await herdr.version();
      await locateSession(herdr, home, settings().session);
      return version;
    },
    async open(spec) {
      preparing ??= prepareSession().finally(() => (preparing = undefined));
      const session = await preparing;
      const opened = opening.then(() => openPane(socketOf(session), spec));
      opening = opened.catch(() => {});
      panes.remember(spec.id, session, await opened);
    },
    list: async () => (await panes.all()).map(({ id }) => id),
    paste,
    press: (id, keys) => paste(id, [], keys),
    async screen(id) {
      const { socket, pane_id } = await panes.find(id);
      // Any other source can make herdr scroll the program, for many seconds.
      return (await callHerdr(socket, "pane.read", { pane_id, source: "visible" })).read.text;
    },
    async attachArgv(id, { takeover }) {
      const { session, terminal_id } = await panes.find(id);
      const attach = [
        "--session",
        session.name,
        "terminal",
        "attach",
        terminal_id,
        ...(takeover ? ["--takeover"] : []),
      ];
      return ["/usr/bin/env", `XDG_CONFIG_HOME=${dirname(session.root)}`, command().bin, ...attach];
    },
    async close(id) {
      const pane = await panes.find(id).catch(unlessGone);
      if (pane) await panes.close(pane);
    },
  };
}
