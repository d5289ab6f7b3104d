import { OrcrError } from "../../contract/errors.js";
import type { Input } from "../../contract/index.js";
import type { Agent, Turn, WaitTarget } from "../../contract/schemas/agent.js";
import type { Client } from "../client.js";
import { awaitAnswer, wait } from "../wait.js";
import type { WaitOptions } from "../wait-here.js";
import { rethrow } from "./errors.js";

type Rest<M extends "agent.send" | "agent.logs" | "agent.kill"> = Omit<Input<M>, "target" | "targets" | "prompt">;

/** One agent, known by its UUID: the handle still means it after another has taken its path. */
export interface AgentHandle {
  readonly uuid: string;
  /** Its whole path, without the leading slash. */
  readonly path: string;
  readonly dataDir: string;
  /** How it stands now. */
  get(): Promise<Agent>;
  /** Resolves when it has finished its turns, is blocked, has ended or the time is up. `reason` says which. */
  wait(options?: WaitOptions): Promise<WaitTarget>;
  /** Waits, and gives the answer to its latest prompt. Throws if there will be none. */
  answer(options?: WaitOptions): Promise<string>;
  /** The answer to its latest prompt, without waiting. */
  lastResponse(): Promise<string>;
  send(prompt: string, options?: Rest<"agent.send">): Promise<void>;
  /** Answers its questions, in order: each with a choice, its number, or words of your own. */
  reply(...answers: string[]): Promise<void>;
  logs(options?: Rest<"agent.logs">): Promise<Turn[]>;
  interrupt(): Promise<void>;
  kill(options?: Rest<"agent.kill">): Promise<void>;
}

const nothing = () => {};

export function handleOf(client: Client, { uuid, path, data_dir }: Agent): AgentHandle {
  const target = uuid;
  const settled = async (options?: WaitOptions) => {
    const [found] = (await wait(client, [uuid], options)).targets;
    if (found) return found;
    throw new OrcrError("not_found", `${path} has been pruned.`, { target });
  };
  return {
    uuid,
    path,
    dataDir: data_dir,
    get: () => client.call("agent.get", { target }).then(({ agent }) => agent, rethrow),
    wait: (options) => settled(options).catch(rethrow),
    answer: (options) => awaitAnswer(client, uuid, options).then(({ response }) => response.text, rethrow),
    lastResponse: () => client.call("agent.lastResponse", { target }).then(({ response }) => response.text, rethrow),
    send: (prompt, options) => client.call("agent.send", { ...options, target, prompt }).then(nothing, rethrow),
    reply: (...answers) => client.call("agent.answer", { target, answers }).then(nothing, rethrow),
    logs: (options) => client.call("agent.logs", { ...options, target }).then(({ turns }) => turns, rethrow),
    interrupt: () => client.call("agent.interrupt", { target }).then(nothing, rethrow),
    kill: (options) => client.call("agent.kill", { ...options, targets: [uuid] }).then(nothing, rethrow),
  };
}
