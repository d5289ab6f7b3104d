// A read-only mount does not stop a connection to a Unix socket, so each must be found and covered. Linux only.
import { mkdirSync, readFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { Env } from "../../contract/protocol.js";
import { attempt, entriesIn, entryAt, resolved, unique } from "./disk.js";
import { pathsNamedBy } from "./secrets.js";

/** In a container these are often mounted from outside, and then the kernel does not list them. */
const MOUNTED = ["docker.sock", "podman/podman.sock", "containerd/containerd.sock", "host-services/ssh-auth.sock"];

/** By the socket's number, where each one that was bound under a relative name turned out to be. */
let located = new Map<string, string[]>();

const isSocket = (path: string) => entryAt(path)?.isSocket();

/** The kernel lists such a socket without its folder, which is some process's working folder. */
const locate = (name: string): string[] =>
  entriesIn("/proc")
    .filter((entry) => /^\d/.test(entry.name))
    .map((entry) => `/proc/${entry.name}/cwd/${name}`)
    .filter(isSocket)
    .map((path) => resolved(path));

/** Every socket on disk that is bound outside the sandboxes. */
export function boundSockets(env: Env): string[] {
  const rows = [...readFileSync("/proc/net/unix", "utf8").matchAll(/^\S+: (?:\S+ ){4}(\S+) +(\d+) ([^@\n].*)$/gm)];
  const unconnected = rows.filter(([, state]) => state === "01");
  located = new Map(
    unconnected
      .filter(([, , , name = ""]) => !isAbsolute(name))
      .map(([, , number = "", name = ""]) => [number, located.get(number) ?? locate(name)]),
  );
  const named = [
    env.SSH_AUTH_SOCK,
    env.DOCKER_HOST?.replace(/^unix:\/\//, ""),
    ...MOUNTED.map((name) => `/run/${name}`),
  ];
  const paths = [...rows.map(([, , , name]) => name), ...named, ...[...located.values()].flat()];
  return unique(paths.filter((path) => path !== undefined && isAbsolute(path)) as string[])
    .map((path) => resolved(path))
    .filter(isSocket);
}

/** Folders that are hidden whole, so that a socket made after a command has started is hidden too. */
export function socketFolders(env: Env): string[] {
  const uid = process.getuid?.();
  const tmux = unique(["/tmp", ...pathsNamedBy(["TMUX_TMPDIR"], env)]).map((folder) => join(folder, `tmux-${uid}`));
  for (const folder of tmux) if (!entryAt(folder)) attempt(() => mkdirSync(folder, { mode: 0o700 }));
  return [...tmux, `/run/user/${uid}`, ...pathsNamedBy(["XDG_RUNTIME_DIR"], env)].map((folder) => resolved(folder));
}
