import { environmentError, errnoOf, messageOf } from "../contract/errors.js";
import { SEGMENT } from "../contract/paths.js";
import type { Env } from "../contract/protocol.js";

// Importing node:fs as a module loads streams and promises too, which every command would pay for.
const fs = process.getBuiltinModule("node:fs");
const { join, resolve } = process.getBuiltinModule("node:path");

/** macOS allows 104 bytes for a socket's path, and Linux 108. */
const MAX_SOCKET_PATH = 100;

export type Home = ReturnType<typeof findHome>;

/** `path` with a leading `~` spelt out, as a shell would have done. */
export const expandHome = (path: string, env: Env) =>
  path.replace(/^~(?=\/|$)/, () => env.HOME || process.getBuiltinModule("node:os").homedir());

/** Where everything is in the home that `env` names. Touches nothing. */
export function findHome(env: Env = process.env) {
  const root = resolve(expandHome(env.ORCR_HOME || "~/.orcr", env));
  return {
    root,
    config: join(root, "config.json"),
    store: join(root, "orcr.db"),
    /** The approvals and the audit trail. */
    records: join(root, "governance.db"),
    lock: join(root, "orcr.lock"),
    logs: join(root, "logs"),
    serverLog: join(root, "logs", "server.log"),
    /** What agents and loops keep: they may read and write here. */
    data: join(root, "data"),
    /** orcr's own files for each live agent: its environment, hooks and signals. */
    run: join(root, "run"),
    /** One empty file for each pool that the home has joined. */
    pools: join(root, "pools"),
    /** It names the home to its pools, once it has run a worker. */
    workerId: join(root, "worker-id"),
  };
}

/** Makes `folder` for this user alone, and refuses one that anyone else could write to. */
export function ensurePrivateFolder(folder: string): void {
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw environmentError("unsafe_home", `${folder} cannot be used as a folder: ${messageOf(error)}`);
  }
  const { uid, mode } = fs.statSync(folder);
  if (uid !== process.getuid?.()) throw environmentError("unsafe_home", `${folder} belongs to another user.`);
  if (mode & 0o022) {
    throw environmentError("unsafe_home", `Other users can write to ${folder}. Run: chmod 700 ${folder}`);
  }
}

/** A path by which to reach the socket `name` in the home. A long home is reached through a short private link. */
export function socketPath(home: Pick<Home, "root">, name = "orcr.sock"): string {
  const direct = join(home.root, name);
  if (Buffer.byteLength(direct) <= MAX_SOCKET_PATH) return direct;
  const links = `/tmp/orcr-${process.getuid?.()}`;
  ensurePrivateFolder(links);
  const link = join(links, process.getBuiltinModule("node:crypto").hash("sha256", home.root).slice(0, 24));
  try {
    fs.symlinkSync(home.root, link);
  } catch (error) {
    if (errnoOf(error) !== "EEXIST") throw error;
  }
  return join(link, name);
}

export const agentDataDir = (home: Home, { path, uuid }: { path: string; uuid: string }) => join(home.data, path, uuid);

/** The UUIDs, one on each line, of the pool's bad endings that a wait in this home has reported. */
export const reportedFile = ({ pools }: Home, pool: string) => join(pools, `${pool}.reported`);

export const poolsOf = ({ pools }: Home): string[] =>
  fs.existsSync(pools) ? fs.readdirSync(pools).filter((name) => SEGMENT.test(name)) : [];
