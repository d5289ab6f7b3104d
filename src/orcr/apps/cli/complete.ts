// What could come next on a command line. It never starts the server.
import type { Option } from "../../../command-line/syntax.js";
import type { Client } from "../../client/client.js";
import { GC_MODES, PERMISSION_MODES, STATUSES } from "../../contract/agent.js";
import type { Input, Method, Output } from "../../contract/index.js";
import { CATALOGUE } from "./catalogue.js";
import { COMMON_OPTIONS } from "./command.js";
import { findCommand } from "./commands.js";
import { SHELLS } from "./shells.js";

async function ifRunning<M extends Method>(client: Client, method: M, params: Input<M>): Promise<Partial<Output<M>>> {
  const connection = await client.connectIfRunning().catch(() => undefined);
  const result = await connection?.request(client.frame(method, params)).catch(() => undefined);
  connection?.socket.destroy();
  return (result ?? {}) as Partial<Output<M>>;
}

const paths = (items: { path: string }[] = []) => items.map(({ path }) => path);
const tasks = async (client: Client) => paths((await ifRunning(client, "task.ls", {})).tasks);

async function argumentsOf(client: Client, name: string): Promise<readonly string[]> {
  const [group, verb = ""] = name.split(" ");
  if (group === "completion") return SHELLS;
  if (group === "task") return tasks(client);
  if (group === "worktree")
    return paths((await ifRunning(client, "worktree.ls", { all: verb === "restore" })).worktrees);
  if (group === "approval") return (await ifRunning(client, "approval.ls", {})).approvals?.map(({ id }) => id) ?? [];
  if (group === "loop") return (await ifRunning(client, "loop.ls", {})).loops?.map((loop) => loop.name) ?? [];
  if (group !== "agent") return [];
  return paths((await ifRunning(client, "agent.ls", { all: ["logs", "resume", "show"].includes(verb) })).agents);
}

async function valuesOf(client: Client, command: string, name: string, option: Option): Promise<readonly string[]> {
  if (option.value === "PROVIDER") return (await import("../../providers/list.js")).builtIn.map(({ name }) => name);
  if (option.value === "TASK") return tasks(client);
  if (name === "status" && command === "task ls") return (await import("../../contract/schemas/task.js")).TASK_STATUSES;
  if (name === "status" && command === "agent ls") return STATUSES;
  return option.choices ?? { gc: GC_MODES, permissions: PERMISSION_MODES }[name] ?? [];
}

async function candidates(client: Client, before: string[], typed: string): Promise<readonly string[]> {
  const command = await findCommand(before);
  if (!command) {
    const names = Object.keys(CATALOGUE).map((name) => name.split(" "));
    return names.flatMap((words) => (before.every((word, at) => word === words[at]) && words[before.length]) || []);
  }
  if (before.includes("--")) return [];
  const options = Object.entries({ ...command.options, ...COMMON_OPTIONS });
  const open = options.find(
    ([name, { short, value }]) => value && [`--${name}`, `-${short}`].includes(before.at(-1) ?? ""),
  );
  if (open) return valuesOf(client, command.name, ...open);
  return typed.startsWith("-") || !command.args
    ? options.map(([name]) => `--${name}`)
    : argumentsOf(client, command.name);
}

/** `words` follow `orcr`, and the last is the one being typed. */
export async function complete(client: Client, words: string[]): Promise<string[]> {
  const typed = words.at(-1) ?? "";
  const found = await candidates(client, words.slice(0, -1), typed);
  return [...new Set(found)].filter((word) => word.startsWith(typed));
}
