// Pools are a client's work, with Temporal's SDK and the caller's credentials, so a process of its own does it for the page.
import { type ChildProcess, fork } from "node:child_process";
import { type ErrorBody, OrcrError } from "../contract/errors.js";
import type { Method } from "../contract/index.js";
import type { Env } from "../contract/protocol.js";

const PROGRAM = new URL("../client/pool/relay-process.js", import.meta.url);
const IDLE_MS = 60_000;
const LOST: ErrorBody = {
  code: "server_error",
  message: "The console lost its link to the pool. The request may have been carried out.",
  details: {},
};

export interface RelayRequest {
  id: number;
  /** `pooled` asks for the `PooledFleet`. */
  method: Method | "pooled";
  params: object;
}

export type RelayReply = { id: number; result?: unknown; error?: ErrorBody };

/** The process starts at the first call, and ends when no page has used it for a while. */
export class PoolRelay {
  readonly #waiting = new Map<number, (reply: RelayReply) => void>();
  #child: ChildProcess | undefined;
  #idle: NodeJS.Timeout | undefined;
  #lastId = 0;

  constructor(private readonly env: Env) {}

  async call(method: RelayRequest["method"], params: object): Promise<unknown> {
    clearTimeout(this.#idle);
    this.#child ??= this.#start();
    const id = ++this.#lastId;
    this.#child.send({ id, method, params } satisfies RelayRequest);
    const { result, error } = await new Promise<RelayReply>((resolve) => this.#waiting.set(id, resolve));
    this.#waiting.delete(id);
    clearTimeout(this.#idle);
    if (this.#waiting.size === 0) this.#idle = setTimeout(() => this.close(), IDLE_MS).unref();
    if (error) throw OrcrError.from(error);
    return result;
  }

  close(): void {
    this.#child?.kill();
    this.#child = undefined;
    for (const [id, settle] of this.#waiting) settle({ id, error: LOST });
  }

  #start(): ChildProcess {
    const child = fork(PROGRAM, { env: this.env, cwd: "/", execArgv: [], stdio: "ignore" });
    const onEnd = () => child === this.#child && this.close();
    child.on("message", (reply: RelayReply) => this.#waiting.get(reply.id)?.(reply));
    return child.on("error", onEnd).on("exit", onEnd);
  }
}
