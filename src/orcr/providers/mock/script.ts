import { exec, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { CARRY_ON } from "../../contract/text.js";
import { identify, killTree } from "../../system/processes.js";
import type { TranscriptRecord } from "../driver.js";
import type { McpServer } from "../provider.js";
import type { Reporter } from "../reporter.js";
import type { MockConsole } from "./console.js";
import { askUser } from "./question.js";

const FOREVER_MS = 2 ** 31 - 1;

export interface MockStage {
  turn: string;
  model: string;
  reporter: Reporter;
  screen: MockConsole;
  mcpServers: Record<string, McpServer>;
  signal: AbortSignal;
}

export interface Outcome {
  answer: string;
  closing?: TranscriptRecord;
  transcriptDelayMs: number;
}

/** It is given the input as the gate left it. */
type ToolRun = (input: Record<string, unknown>) => unknown;

/** Puts a call to the gate, and to a person if need be, as a real program would. Gives the result or the refusal. */
async function useTool({ reporter, screen }: MockStage, name: string, input: Record<string, unknown>, run: ToolRun) {
  const call = { tool_name: name, tool_input: input, tool_use_id: randomUUID() };
  let reply = await reporter.gate(call);
  if (reply.say === "ask") {
    let reason = "The user said no.";
    const asking = new AbortController();
    const fromOrcr = reporter.ask(call, asking.signal).then((answer) => {
      if (answer.say === "deny") reason = answer.reason;
      return answer.say === "allow";
    });
    const yes = await screen.confirm("permission", `${name} ${JSON.stringify(input)}`, fromOrcr);
    asking.abort();
    reply = yes ? { say: "allow" } : { say: "deny", reason };
  }
  reporter.record({ type: "result", call: call.tool_use_id, refused: reply.say === "deny", by: "pane" });
  if (reply.say === "deny") return `refused: ${reply.reason}`;
  const output = await Promise.resolve(input).then(run).then(String, String);
  return output + reporter.advice(input, output);
}

/** An interrupt ends all that the command started. Ending its shell alone would leave the rest in the sandbox. */
function runShell(command: string, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted();
  return new Promise((resolve) => {
    const { pid } = exec(command, (_error, out, err) => {
      signal.removeEventListener("abort", stop);
      resolve(`${out}${err}`.trimEnd());
    });
    const shell = pid === undefined ? undefined : identify(pid);
    const stop = () => void killTree({ roots: shell ? [shell] : [] }).finally(() => resolve(""));
    signal.addEventListener("abort", stop, { once: true });
  });
}

async function callMcp(
  server: McpServer | undefined,
  tool: string,
  input: Record<string, unknown>,
  signal: AbortSignal,
) {
  if (!server) throw new Error("There is no such MCP server.");
  const client = await (await import("../mcp-client.js")).connectMcp(server);
  return (await client.call(tool, input, signal).finally(client.close)).text;
}

async function startSubagent({ reporter, signal }: MockStage, ms: number): Promise<void> {
  const fields = { agent_id: randomUUID() };
  await reporter.note("SubagentStart", fields);
  const stop = () => reporter.note("SubagentStop", fields);
  void sleep(ms, undefined, { signal }).then(stop, stop);
}

/** Carries out the prompt's `@` lines in order. The last one that gives a text is the answer. */
export async function runScript(prompt: string, stage: MockStage): Promise<Outcome> {
  const { reporter, signal } = stage;
  const outcome: Outcome = { answer: `mock: ${prompt}`, closing: { type: "completed" }, transcriptDelayMs: 0 };
  const wait = (ms: number) => sleep(ms, undefined, { signal });
  for (const [, verb = "", rest = ""] of prompt.matchAll(/^@([\w-]+) ?(.*)$/gm)) {
    const [first = "", second = "", ...others] = rest.split(" ");
    const tool = async (name: string, input: Record<string, unknown>, run: ToolRun) => {
      outcome.answer = await useTool(stage, name, input, run);
    };
    const steps: Record<string, () => unknown> = {
      say: () => Object.assign(outcome, { answer: rest }),
      sleep: () => wait(Number(rest)),
      hang: () => wait(FOREVER_MS),
      exit: () => process.exit(Number(rest)),
      fail() {
        if (prompt.startsWith(CARRY_ON)) return;
        const kind = first === "login" || first === "limit" ? first : "error";
        outcome.closing = {
          type: "failed",
          kind,
          detail: `The mock's model failed: ${kind}${rest.slice(first.length)}`,
        };
      },
      refuse: () => Object.assign(outcome, { answer: rest, closing: { type: "refused", words: rest } }),
      remark: () => reporter.record({ type: "text", message: randomUUID(), text: rest }, { type: "call" }),
      tokens() {
        const usage = { model: stage.model, input: Number(first), output: Number(second), cacheRead: 0, cacheWrite: 0 };
        reporter.record({ type: "usage", message: randomUUID(), usage });
      },
      run: () => tool("run", { command: rest }, ({ command }) => runShell(`${command}`, signal)),
      escalate: () => tool("run", { command: rest, escalate: true }, ({ command }) => runShell(`${command}`, signal)),
      background: () =>
        tool(
          "run",
          { command: rest },
          ({ command }) => `started ${spawn(`${command}`, { shell: true, detached: true, stdio: "ignore" }).pid}`,
        ),
      read: () => tool("read", { path: rest }, () => readFileSync(rest, "utf8")),
      write() {
        const content = rest.slice(first.length + 1);
        return tool("write", { path: first, content }, () => writeFileSync(first, content) ?? `wrote ${first}`);
      },
      fetch: () => tool("fetch", { url: rest }, () => `would fetch ${rest}`),
      question: async () => Object.assign(outcome, { answer: await askUser(stage, rest) }),
      mcp() {
        const input = JSON.parse(others.join(" ") || "{}");
        return tool(`mcp__${first}__${second}`, input, () => callMcp(stage.mcpServers[first], second, input, signal));
      },
      subagent: () => startSubagent(stage, Number(rest)),
      "late-transcript": () => Object.assign(outcome, { transcriptDelayMs: Number(rest) }),
      async "early-stop"() {
        await reporter.note("Stop", { prompt_id: stage.turn, last_assistant_message: "not the end" });
        await wait(Number(rest));
      },
      silent: () => Object.assign(outcome, { answer: "", closing: undefined }),
      "no-close": () => Object.assign(outcome, { closing: undefined }),
    };
    if (Object.hasOwn(steps, verb)) await steps[verb]?.();
    signal.throwIfAborted();
  }
  return outcome;
}
