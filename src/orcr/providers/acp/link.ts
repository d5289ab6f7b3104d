// The socket between a host and the server. What must survive the server goes through the journal instead.
import type { Socket } from "node:net";
import { basename, dirname } from "node:path";
import { messageOf } from "../../contract/errors.js";
import type { Decision, ToolCall } from "../../contract/tool-call.js";
import type { Verdict } from "../../permissions/decide.js";
import { socketPath } from "../../system/home.js";
import { readLines } from "../../system/stream-lines.js";
import { parseRecord } from "../text.js";

export type HostMethods = {
  /** A repeat of the last `id` does nothing. */
  prompt(prompt: { id: string; text: string; raw?: boolean }): Promise<void>;
  interrupt(): void;
  /** False if the request waits no longer. */
  answer(request: string, decision: Decision): boolean;
  answerQuestions(answers: string[][]): boolean;
};

export type ListenerMethods = {
  gate(call: ToolCall): Promise<Verdict>;
};

type LinkMethods = Record<string, (...args: never[]) => unknown>;

interface LinkMessage {
  id: number;
  /** Set on a call, and absent from its reply. */
  method: string;
  args: never[];
  result: unknown;
  error: string;
}

export const hostSocket = (dir: string): string => socketPath({ root: dirname(dir) }, `${basename(dir)}/host.sock`);

export class LinkClosedError extends Error {}

/** Calls the methods of the other end, and serves `own` to it. */
export class HostLink<Theirs extends LinkMethods> {
  readonly #waiting = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
  #calls = 0;

  constructor(
    readonly socket: Socket,
    private readonly own: LinkMethods,
  ) {
    readLines(socket, (line) => void this.#receive(parseRecord<LinkMessage>(line)));
    // An error is followed by `close`.
    socket.on("error", () => {});
    socket.on("close", () => {
      for (const { reject } of this.#waiting.values()) reject(new LinkClosedError());
    });
  }

  call<Name extends keyof Theirs & string>(
    method: Name,
    ...args: Parameters<Theirs[Name]>
  ): Promise<Awaited<ReturnType<Theirs[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.socket.destroyed) throw new LinkClosedError();
      this.#waiting.set(++this.#calls, { resolve, reject });
      this.#send({ id: this.#calls, method, args });
    });
  }

  async #receive({ id = 0, method, args = [], result, error }: Partial<LinkMessage>): Promise<void> {
    if (method === undefined) {
      const caller = this.#waiting.get(id);
      this.#waiting.delete(id);
      return error === undefined ? caller?.resolve(result as never) : caller?.reject(new Error(error));
    }
    try {
      const serve = this.own[method];
      if (!serve) throw new Error(`This agent was started by a version of orcr that has no ${method}.`);
      this.#send({ id, result: await serve(...args) });
    } catch (fault) {
      this.#send({ id, error: messageOf(fault) });
    }
  }

  #send(message: Partial<LinkMessage>): void {
    this.socket.write(`${JSON.stringify(message)}\n`);
  }
}
