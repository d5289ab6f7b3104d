import { basename } from "node:path";
import { launchFolderOf } from "../program.js";
import { TerminalError, unlessGone } from "../terminal.js";
import { type HerdrSession, ownedSessions, socketOf } from "./ownership.js";
import { callHerdr, type HerdrPane } from "./wire.js";

const LABEL = "orcr:";

export const labelOf = (id: string) => `${LABEL}${id}`;

export interface OwnPane extends HerdrPane {
  id: string;
  session: HerdrSession;
  socket: string;
  /** False for the shell that a restarted herdr puts in a pane's place, with the same label and the same `pane_id`. */
  genuine: boolean;
}

/** Finds orcr's panes in the sessions of one home, wherever herdr or a person has moved them. */
export class Panes {
  readonly #known = new Map<string, OwnPane>();

  constructor(private readonly home: string) {}

  remember(id: string, session: HerdrSession, pane: HerdrPane): void {
    this.#known.set(id, { ...pane, id, session, socket: socketOf(session), genuine: true });
  }

  async all(): Promise<OwnPane[]> {
    return (await Promise.all(ownedSessions(this.home).map((session) => this.in(session)))).flat();
  }

  async in(session: HerdrSession): Promise<OwnPane[]> {
    const listed = await callHerdr(socketOf(session), "pane.list", {}).catch(unlessGone);
    const ids = new Map([...this.#known.values()].map(({ terminal_id, id }) => [terminal_id, id]));
    const found: OwnPane[] = [];
    for (const pane of listed?.panes ?? []) {
      const own = await identify(session, pane, ids.get(pane.terminal_id));
      if (own?.genuine) this.#known.set(own.id, own);
      if (own) found.push(own);
    }
    return found;
  }

  /** The pane as it is now. Fails with `pane_gone`. */
  async find(id: string): Promise<OwnPane> {
    const known = this.#known.get(id);
    const now = known && (await callHerdr(known.socket, "pane.get", { pane_id: known.pane_id }).catch(unlessGone));
    if (known && now?.pane.terminal_id === known.terminal_id) return { ...known, ...now.pane };
    const found = (await this.all()).find((pane) => pane.id === id);
    if (found) return found;
    this.#known.delete(id);
    throw new TerminalError("pane_gone", `herdr has no pane for ${id}.`);
  }

  async close({ id, socket, pane_id }: OwnPane): Promise<void> {
    await callHerdr(socket, "pane.close", { pane_id }).catch(unlessGone);
    this.#known.delete(id);
  }
}

/** Undefined for a pane that a person opened in the session. */
async function identify(session: HerdrSession, pane: HerdrPane, knownId?: string): Promise<OwnPane | undefined> {
  const socket = socketOf(session);
  if (knownId) return { ...pane, id: knownId, session, socket, genuine: true };
  const info = await callHerdr(socket, "pane.process_info", { pane_id: pane.pane_id }).catch(unlessGone);
  const pid = info?.process_info.shell_pid;
  const folder = pid ? launchFolderOf(pid) : undefined;
  // A person may have renamed the pane. Its launch's folder has the same name.
  const id = pane.label?.startsWith(LABEL) ? pane.label.slice(LABEL.length) : folder && basename(folder);
  return id ? { ...pane, id, session, socket, genuine: folder !== undefined } : undefined;
}
