import { VERSION } from "../../version.js";
import type { Input, Method, Output } from "../api/types.js";
import { environmentError } from "../contract/errors.js";
import type { Env } from "../contract/protocol.js";
import { PROTOCOL } from "../contract/protocol.js";
import { connectSocket } from "../system/connect.js";
import { ensurePrivateFolder, findHome, type Home } from "../system/home.js";
import { Connection, Disconnected } from "./connection.js";
import { poolsOf } from "./pool/membership.js";

/** Methods that start a program for the caller, or look for its terminals, and so need the caller's environment. */
const NEED_ENV: ReadonlySet<Method> = new Set<Method>([
  "agent.run",
  "agent.resume",
  "agent.unmanaged",
  "loop.create",
  "pool.serve",
]);

/** Methods that are sent again after a lost connection: they only read, or the request's key makes them happen once. */
const REPEATABLE: ReadonlySet<Method> = new Set<Method>([
  "agent.run",
  "agent.send",
  "agent.ls",
  "agent.unmanaged",
  "agent.get",
  "agent.logs",
  "agent.lastResponse",
  "agent.screen",
  "agent.kill",
  "agent.heartbeat",
  "api.snapshot",
  "api.schema",
  "approval.ls",
  "approval.show",
  "audit.ls",
  "usage.sum",
  "loop.ls",
  "loop.logs",
  "loop.run.ls",
  "loop.run.stop",
  "pool.ls",
  "pool.state",
  "pool.submit",
  "server.status",
]);

/** Methods whose agent or approval may be on another machine. */
const MAY_BE_POOLED =
  /^(agent\.(send|ls|get|logs|lastResponse|screen|interrupt|kill)|approval\.(ls|show|approve|deny))$/;

const TRIES = 8;

export const versionWarning = (server: string) =>
  `The server is version ${server}, and this command is ${VERSION}. Run: orcr server stop. Agents and runs carry on.`;

export interface ClientOptions {
  /** Names the home and the caller, and is what new agents get. Default: `process.env`. */
  env?: Env;
  /** Says that a model makes the calls. */
  surface?: "mcp";
  /** Keeps every call on this machine, whatever pools the home has joined. */
  local?: boolean;
  /** Where new agents work, and what a relative `cwd` starts from. Default: `process.cwd()`. */
  cwd?: string;
  /** Hears the warnings of a server that this client starts, and of one of another version or a silent pool. */
  onWarning?(warning: string): void;
  /** What relative paths start from, within the caller's own scope. It is asked for each request. */
  scope?(): string | undefined;
}

/** Calls the server of one home, and starts it if need be. */
export class Client {
  readonly env: Env;
  readonly home: Home;
  #shared: Promise<Connection> | undefined;
  #warned = false;

  constructor(private readonly options: ClientOptions = {}) {
    this.env = options.env ?? process.env;
    this.home = findHome(this.env);
  }

  /** Whether this home has joined a pool that calls should reach. A model's calls never do. */
  get seesPools(): boolean {
    return !this.options.local && !this.options.surface && poolsOf(this.home).length > 0;
  }

  warn(warning: string): void {
    this.options.onWarning?.(warning);
  }

  async call<M extends Method>(method: M, params: Input<M>): Promise<Output<M>> {
    const { pool, labels, retry } = method === "agent.run" ? (params as Input<"agent.run">) : {};
    const isPooled = (pool ?? labels ?? retry) !== undefined || (MAY_BE_POOLED.test(method) && this.seesPools);
    if (!isPooled) return this.callHere(method, params);
    return (await import("./pool/route.js")).route(this, method, params as object) as Promise<Output<M>>;
  }

  /** Calls this machine's server, and no pool. */
  async callHere<M extends Method>(method: M, params: Input<M>): Promise<Output<M>> {
    const request = this.frame(method, params);
    for (let tries = 1; ; tries++) {
      try {
        return (await (await this.#connection()).request(request)) as Output<M>;
      } catch (error) {
        if (!(error instanceof Disconnected && REPEATABLE.has(method)) || tries === TRIES) throw error;
      }
    }
  }

  frame<M extends Method>(method: M, params: Input<M>) {
    const key = `${process.pid}-${Date.now()}-${Math.random()}`;
    const env = NEED_ENV.has(method) ? { ...this.env, PWD: this.options.cwd ?? process.cwd() } : undefined;
    const scope = this.options.scope?.();
    return {
      protocol: PROTOCOL,
      method,
      params,
      token: this.env.ORCR_TOKEN,
      pid: process.pid,
      version: VERSION,
      surface: this.options.surface,
      key,
      env,
      scope,
    };
  }

  /** A new connection to the server, if one is running. */
  async connectIfRunning(): Promise<Connection | undefined> {
    // The socket is handed secrets, so nobody else may have been able to put it there.
    ensurePrivateFolder(this.home.root);
    const socket = await connectSocket(this.home);
    return socket && new Connection(socket);
  }

  /** A new connection, to a server started for it if there is none. */
  async connect(): Promise<Connection> {
    for (let tries = 1; ; tries++) {
      const connection = await this.connectIfRunning();
      if (connection) {
        connection.onOtherVersion = (version) => this.#warnOfVersion(version);
        return connection;
      }
      if (tries > TRIES) throw environmentError("server_start_failed", "The server started but does not answer.");
      const { DiedStarting, spawnServer } = await import("../server/spawn.js");
      try {
        for (const warning of (await spawnServer(this.home, this.env)).warnings) this.warn(warning);
      } catch (error) {
        if (!(error instanceof DiedStarting) || tries === TRIES) throw error;
      }
    }
  }

  /** Not needed for a process to exit: an idle connection does not hold it. */
  async close(): Promise<void> {
    (await this.#shared?.catch(() => undefined))?.socket.destroy();
  }

  #warnOfVersion(version: string): void {
    if (!this.#warned) this.options.onWarning?.(versionWarning(version));
    this.#warned = true;
  }

  async #connection(): Promise<Connection> {
    const known = this.#shared;
    const connection = await known?.catch(() => undefined);
    if (connection?.open) return connection;
    if (!this.#shared || this.#shared === known) this.#shared = this.connect();
    return this.#shared;
  }
}
