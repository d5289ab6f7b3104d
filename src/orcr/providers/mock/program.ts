// The mock agent: a small terminal program that follows a script in its prompt, in place of a model.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import type { LaunchSpec } from "../provider.js";
import { Reporter } from "../reporter.js";
import { MockConsole } from "./console.js";
import { runScript } from "./script.js";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    dialog: { type: "string" },
    "start-delay": { type: "string", default: "0" },
    "crash-at-start": { type: "string" },
    "drop-enter": { type: "boolean", default: false },
    "ignore-exit": { type: "boolean", default: false },
  },
});
const [dir = ""] = positionals;
const settings: Partial<LaunchSpec> = JSON.parse(readFileSync(`${dir}/mock.json`, "utf8"));

if (flags["ignore-exit"]) process.on("SIGTERM", () => {});
await sleep(Number(flags["start-delay"]));
if (flags["crash-at-start"]) {
  console.error("The mock crashed at start-up, as asked.");
  process.exit(Number(flags["crash-at-start"]));
}

const reporter = new Reporter(dir);
reporter.sessionId = settings.resume ?? randomUUID();
let turn: { id: string; prompts: Promise<string>[]; abort: AbortController } | undefined;
const screen = new MockConsole({ submit, interrupt: () => turn?.abort.abort() });
screen.dropsEnter = flags["drop-enter"];

function submit(typed: string): void {
  if (typed === "exit" || typed === "/exit") process.exit(0);
  if (/^[/!]/.test(typed)) {
    screen.print(`command: ${typed}`);
    return;
  }
  const prompt = typed.replace(/^ (?=[/!]|exit$)/, "");
  const opens = turn === undefined;
  turn ??= { id: randomUUID(), prompts: [], abort: new AbortController() };
  screen.setWorking(true);
  screen.print(`> ${prompt}`);
  turn.prompts.push(reporter.note("UserPromptSubmit", { prompt_id: turn.id, prompt }).then(() => prompt));
  if (opens) void work(turn);
}

async function work({ id, prompts, abort: { signal } }: NonNullable<typeof turn>): Promise<void> {
  const model = settings.model || "mock";
  const stage = { turn: id, model, reporter, screen, signal, mcpServers: settings.mcpServers ?? {} };
  try {
    await prompts[0];
    reporter.record({ type: "turn", id });
    // Prompts that steer the turn join this list while it is being read.
    for (const submitted of prompts) {
      const prompt = await submitted;
      reporter.record({ type: "prompt" });
      const { answer, closing, transcriptDelayMs } = await runScript(prompt, stage);
      screen.print(answer);
      if (closing?.type === "refused") {
        reporter.record(closing);
        break;
      }
      if (closing) await reporter.note("Stop", { prompt_id: id, last_assistant_message: answer });
      if (transcriptDelayMs > 0) await sleep(transcriptDelayMs);
      const message = randomUUID();
      const tokens = { input: Math.ceil(prompt.length / 4), output: Math.ceil(answer.length / 4) };
      const usage = { model, ...tokens, cacheRead: 0, cacheWrite: 0 };
      reporter.record({ type: "text", message, text: answer }, { type: "usage", message, usage });
      if (closing && submitted === prompts.at(-1)) reporter.record(closing);
    }
  } catch (error) {
    reporter.record(
      signal.aborted ? { type: "interrupted" } : { type: "failed", kind: "error", detail: String(error) },
    );
  }
  turn = undefined;
  screen.setWorking(false);
}

if (flags.dialog && !(flags.dialog === "trust" && settings.trust)) {
  if (!(await screen.confirm(flags.dialog, flags.dialog === "trust" ? "Trust this folder?" : "Log in?")))
    process.exit(1);
}
screen.print(settings.resume ? `mock agent, resuming ${settings.resume}` : "mock agent");
await reporter.note("SessionStart");
