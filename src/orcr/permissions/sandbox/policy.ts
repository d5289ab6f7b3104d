// What one sandbox allows. It is kept on disk, so that any process can prepare a command for that sandbox.
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { PermissionMode } from "../../contract/agent.js";
import type { Env } from "../../contract/protocol.js";
import { findExecutable } from "../../system/executable.js";
import { realPath } from "../../system/files.js";
import { findHome } from "../../system/home.js";
import { replaceFile } from "./disk.js";

/** What `glob` matches under `root`, or with no glob `root` itself. Root `/` with a leading `**` means anywhere. */
export interface DeniedPath {
  access: "read" | "edit";
  root: string;
  glob: string;
}

/** What a deny rule keeps commands from reaching. With no `host`, that is every host. */
export interface DeniedHost {
  access: "network";
  host?: string | undefined;
  rule: string;
}

/** The owner's part: `sandbox` in the configuration, and the paths and hosts of the deny rules. */
export interface SandboxRules {
  hide: string[];
  write: string[];
  network: string[];
  denied: (DeniedPath | DeniedHost)[];
  /** The `state` of every configured program, which may hold its login. */
  logins?: string[];
  hide_env?: string[];
  pass_env?: string[];
}

export interface SandboxRequest {
  /** Names the sandbox within its home. */
  id: string;
  /** Under `bypass` it holds only the denied paths. */
  mode: PermissionMode;
  /** The agent's folders, its working folder first. */
  folders: string[];
  /** The agent's environment. With no `ORCR_TOKEN`, `orcr` commands do not work. */
  env: Env;
  rules: SandboxRules;
  /** For a whole program: its model's hosts, written as in `sandbox.network`. */
  hosts?: string[];
  /** For a whole program: its own files, which it may read and write in any mode, its login included. */
  state?: string[];
  /** For a whole program: secrets that it may read. */
  login?: string[];
  /** More that is never written, even within `state`. */
  protect?: string[];
  /** Whether a command that fails ends with a line that tells a model how to ask. Default: false. */
  hints?: boolean;
  /** A folder that lasts as long as the sandbox is needed. Without one, the next server to start removes the sandbox. */
  lifetime?: string;
  /** Variables that mark the sandbox's own processes as the agent's, so that they end with it. */
  marks?: Env;
}

export interface Policy extends Omit<SandboxRequest, "id" | "env"> {
  dir: string;
  /** orcr's home. */
  home: string;
  /** The agent's variables that say where things are. */
  places: Env;
  /** A digest of each of the agent's variables, to know them again without storing a secret. */
  digests: Record<string, string>;
  /** Full paths, so that nothing on an agent's own `PATH` can stand in for them. */
  programs: { bwrap?: string; nsenter?: string };
}

const PLACES =
  /^(HOME|PATH|SHELL|TMPDIR|TMUX_TMPDIR|ZDOTDIR|ENV|BASH_ENV|SSH_AUTH_SOCK|DOCKER_(HOST|CONFIG)|KUBECONFIG|GNUPGHOME|XDG_\w+|(CLAUDE|OPENCODE|GH|AZURE)_CONFIG(_DIR)?|(CODEX|CARGO|COPILOT|QWEN|GEMINI_CLI)_HOME|PI_CODING_AGENT_DIR|CLOUDSDK_CONFIG|AWS_(SHARED_CREDENTIALS|CONFIG|WEB_IDENTITY_TOKEN)_FILE|GOOGLE_APPLICATION_CREDENTIALS|NPM_CONFIG_(USERCONFIG|CACHE)|GOCACHE|UV_CACHE_DIR|CCACHE_DIR|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|ORCR_HOME)$/i;

export const placesIn = (env: Env): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => PLACES.test(name)));

const digestOf = (dir: string, value: string): string => hash("sha256", `${dir}\0${value}`, "base64url");

/** Whether the agent was launched with this value. */
export const isOwnValue = ({ dir, digests }: Policy, name: string, value: unknown): boolean =>
  typeof value === "string" && digests[name] === digestOf(dir, value);

/** The server's own `PATH` comes first: a caller's may be an agent's choice. */
export const findPrograms = (): Policy["programs"] => {
  const path = `${process.env.PATH}:/usr/bin:/bin`;
  return { bwrap: findExecutable("bwrap", path), nsenter: findExecutable("nsenter", path) };
};

export const HELD = "held";

export const sandboxesIn = (home: string): string => join(home, "sandbox");

/** Short, because tools put sockets in `TMPDIR`, and a socket's path has about 100 bytes. */
export const sandboxDir = (home: string, id: string): string =>
  join(sandboxesIn(realPath(home)), hash("sha256", id).slice(0, 10));

/** The sandbox of the launch in `dir`, a folder in the home's `run/`. It need not exist. */
export const sandboxOfLaunch = (dir: string): string => sandboxDir(dirname(dirname(dir)), basename(dir));

export const listedHosts = ({ rules, hosts = [] }: Policy): string[] => [...rules.network, ...hosts];

/** Whether there is anything to keep a command from. Under `bypass` that takes a deny rule with a path. */
export const confines = ({ mode, rules }: Pick<Policy, "mode" | "rules">): boolean =>
  mode !== "bypass" || rules.denied.some(({ access }) => access !== "network");

/** What a sandbox keeps in its folder. Commands see only `tmp`, and the socket in `door`. */
export const filesOf = (dir: string) => ({
  policy: join(dir, "policy.json"),
  tmp: join(dir, "tmp"),
  door: join(dir, "door"),
  /** The script that runs a command in the sandbox. */
  run: join(dir, "run"),
  /** How to enter the sandbox, for the disk as it now is. It is there only while commands are expected. */
  plan: join(dir, "plan"),
  /** A file for each command, named by the process that runs it. */
  running: join(dir, "running"),
  holder: join(dir, "holder.json"),
  /** What is to be undone or checked once commands end. It lies beside the other sandboxes', which may share some. */
  held: join(dirname(dir), HELD, `${basename(dir)}.json`),
  empty: join(dir, "empty"),
  exclude: join(dir, "exclude"),
  /** It is there while commands may be writing settings, and lists those that they did not write. */
  watching: join(dir, "watching"),
  /** Refs that replace hidden files in git's history. */
  history: join(dir, "history"),
  /** The commands' own stash, in a linked worktree. */
  stash: join(dir, "stash"),
  /** The hosts that a person or a rule has allowed. */
  hosts: join(dir, "hosts"),
  proxyPort: join(dir, "proxy-port"),
});

export function makePolicy({ id, env, folders, ...rest }: SandboxRequest): Policy {
  const home = realPath(findHome(env).root);
  const dir = sandboxDir(home, id);
  const digests = Object.entries(env).map(([name, value = ""]) => [name, digestOf(dir, value)]);
  return {
    ...rest,
    dir,
    home,
    folders: folders.map((folder) => realPath(folder)),
    places: placesIn(env),
    digests: Object.fromEntries(digests),
    programs: findPrograms(),
  };
}

export const savePolicy = (policy: Policy): void => replaceFile(filesOf(policy.dir).policy, JSON.stringify(policy));

export const loadPolicy = (dir: string): Policy => JSON.parse(readFileSync(filesOf(dir).policy, "utf8"));
