// A herdr session belongs to one home, whose path stands in a file in the session's folder.
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { linesFrom } from "../../system/lines.js";
import { TerminalError } from "../terminal.js";
import type { HerdrCommand } from "./command.js";

const MAX_SOCKET_BYTES = 103;

export interface HerdrSession {
  name: string;
  /** herdr's own configuration folder, which holds every session. */
  root: string;
}

export const folderOf = ({ root, name }: HerdrSession) => join(root, "sessions", name);
export const socketOf = (session: HerdrSession) => join(folderOf(session), "herdr.sock");

const ownerFile = (folder: string) => join(folder, "orcr-owner.json");
const usedFile = (home: string) => join(home, "herdr-sessions.jsonl");
const records = <T>(file: string): T[] => [...linesFrom(file, 0)].map(({ text }) => JSON.parse(text));
const record = (fields: object) => `${JSON.stringify({ version: 1, ...fields })}\n`;

/** The home that owns the session in `folder`. A user's own session has none. */
export const ownerOf = (folder: string): string | undefined => records<{ home: string }>(ownerFile(folder))[0]?.home;

function refuse(name: string, why: string): never {
  const fix = "Choose another name with herdr.session in config.json, or with ORCR_HERDR_SESSION.";
  throw new TerminalError("config_invalid", `orcr will not use the herdr session "${name}": ${why}. ${fix}`);
}

function requireFreeOrOwned(home: string, session: HerdrSession): void {
  const folder = folderOf(session);
  if (!existsSync(folder)) return;
  const owner = ownerOf(folder);
  if (owner === undefined) refuse(session.name, "orcr did not make it, and never changes a session of yours");
  if (owner !== home) refuse(session.name, `it belongs to the orcr home ${owner}`);
}

/** Where the session `name` is or would be. Fails if this home may not use it, and changes nothing. */
export async function locateSession(herdr: HerdrCommand, home: string, name: string): Promise<HerdrSession> {
  if (name === "default") refuse(name, "that is your own unnamed session");
  if (name === "help" || name.startsWith("-")) refuse(name, "herdr would read that name as an option");
  const [usersOwn] = await herdr.sessions();
  const session = { name, root: dirname(usersOwn.socket_path) };
  const longest = join(folderOf(session), "herdr-client.sock");
  if (Buffer.byteLength(longest) > MAX_SOCKET_BYTES) refuse(name, `${longest} is too long for a socket's path`);
  requireFreeOrOwned(home, session);
  return session;
}

/** Makes the session this home's. Its folder appears with the owner already inside, so of two homes only one wins. */
export function claimSession(home: string, session: HerdrSession): void {
  const folder = folderOf(session);
  if (!existsSync(folder)) {
    mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
    const draft = mkdtempSync(join(session.root, ".orcr-"));
    writeFileSync(ownerFile(draft), record({ home }));
    try {
      renameSync(draft, folder);
    } catch (error) {
      rmSync(draft, { recursive: true });
      if (!existsSync(folder)) throw error;
    }
  }
  requireFreeOrOwned(home, session);
  if (!ownedSessions(home).some((used) => folderOf(used) === folder)) appendFileSync(usedFile(home), record(session));
}

/** Each session that the home has used and still owns: agents stay where they are when `herdr.session` changes. */
export const ownedSessions = (home: string): HerdrSession[] =>
  records<HerdrSession>(usedFile(home)).filter((session) => ownerOf(folderOf(session)) === home);
