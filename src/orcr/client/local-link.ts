import { VERSION } from "../../version.js";
import { environmentError } from "../contract/errors.js";
import type { Input, Method, Output } from "../contract/index.js";
import type { Env } from "../contract/protocol.js";
import { PROTOCOL } from "../contract/protocol.js";
import { TRAITS } from "../contract/traits.js";
import { connectSocket } from "../system/connect.js";
import { ensurePrivateFolder, findHome, type Home } from "../system/home.js";
import { Connection, Disconnected } from "./connection.js";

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

/** The link to the server of one home, which it starts if need be. It knows nothing of pools. */
export class LocalLink {
  readonly env: Env;
  readonly home: Home;
  #shared: Promise<Connection> | undefined;
  #warned = false;

  constructor(protected readonly options: ClientOptions = {}) {
    this.env = options.env ?? process.env;
    this.home = findHome(this.env);
  }

  warn(warning: string): void {
    this.options.onWarning?.(warning);
  }

  /** Calls this machine's server, and no pool. */
  async callHere<M extends Method>(method: M, params: Input<M>): Promise<Output<M>> {
    const request = this.frame(method, params);
    for (let tries = 1; ; tries++) {
      try {
        return (await (await this.#connection()).request(request)) as Output<M>;
      } catch (error) {
        if (!(error instanceof Disconnected && TRAITS[method]?.repeatable) || tries === TRIES) throw error;
      }
    }
  }

  frame<M extends Method>(method: M, params: Input<M>) {
    const key = `${process.pid}-${Date.now()}-${Math.random()}`;
    const env = TRAITS[method]?.needsEnv ? { ...this.env, PWD: this.options.cwd ?? process.cwd() } : undefined;
    const scope = this.options.scope?.();
    return {
      protocol: PROTOCOL,
      method,
      params,
      token: this.env.ORCR_TOKEN,
      pid: process.pid,
      version: VERSION,
      surface: this.options.surface,
      parts: true,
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

  async isRunning(): Promise<boolean> {
    return (await this.connectIfRunning())?.socket.destroy() !== undefined;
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
