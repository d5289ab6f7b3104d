// The host: runs in an agent's pane, holds the connection to its program, and outlives any server.
import { setTimeout as sleep } from "node:timers/promises";
import { client, type SessionNotification } from "@agentclientprotocol/sdk";
import { messageOf } from "../../../contract/errors.js";
import { takePlan } from "../plan.js";
import { ProgramSandbox } from "./confinement.js";
import { Dialogs } from "./dialogs.js";
import { handshake } from "./handshake.js";
import { Journal } from "./journal.js";
import { watchOutput } from "./output.js";
import { PaneScreen } from "./pane.js";
import { exitOf, startProcess } from "./process.js";
import { Questions } from "./questions.js";
import { wordsOf } from "./reply.js";
import { PermissionRequests } from "./requests.js";
import { ServerLink } from "./server-link.js";
import { SilenceWatch } from "./silence.js";
import { ToolCalls } from "./tools.js";
import { HostTurns } from "./turns.js";
import { UsageMeter } from "./usage.js";
import { wire } from "./wire.js";

/** A program's output and the program itself end within moments of each other. */
const EXIT_MS = 3000;
const TERMINATED = 143;

const [dir = ""] = process.argv.slice(2);
const plan = takePlan(dir);
const journal = new Journal(dir);
const pane = new PaneScreen({
  submit(text) {
    if (dialogs.current?.submit?.(text) || text.trim() === "") return;
    void ready.then((turns) => turns.take({ text, raw: true }));
  },
  escape: () => (dialogs.current?.escape ?? (() => turns?.interrupt()))(),
  quit: () => exit(0),
});
const dialogs = new Dialogs(journal, pane);
const server = new ServerLink(dir, pane);
const requests = new PermissionRequests(server, dialogs);
const questions = new Questions(dialogs, server, (note) => turns?.tell(note));
const confinement = new ProgramSandbox({ plan, pane, requests, isCallRunning: (): boolean => tools.running });
const tools: ToolCalls = new ToolCalls({
  ...{ plan, journal, pane, server, requests, questions, confinement },
  stopping: () => turns?.stopping ?? new AbortController().signal,
  tell: (note) => turns?.tell(note),
  breached: failTurn,
  subagentEnded: () => turns?.toolCalled(),
});
const silence = new SilenceWatch({
  ...{ name: plan.name, maxMs: plan.maxSilenceMs, dialogs },
  isCallRunning: () => tools.running,
  giveUp: plan.unattended ? failTurn : undefined,
});
/** Set once the conversation is open. */
let turns: HostTurns | undefined;

function failTurn(detail: string): void {
  turns?.interrupt({ kind: "error", detail });
}

function exit(code: number, fault?: string): never {
  if (fault) journal.fault(fault);
  pane.show(fault);
  pane.draw();
  process.exit(code);
}

// The library logs each message that it cannot use, and the pane is no place for raw text.
console.error = (...parts) => pane.show(`(${parts.map((part) => JSON.stringify(part)).join(" ")})`);
process.on("uncaughtException", (error) => exit(1, messageOf(error)));

const child = await startProcess(await confinement.enter(), plan);
let isEnding = false;
let hasExited = false;
void exitOf(child).then(async (code) => {
  hasExited = true;
  // Its last messages, which may be a whole answer, are still being read.
  await Promise.race([connection.closed.then(() => turns?.ended), sleep(EXIT_MS)]);
  if (!isEnding) exit(code);
});
// The program is told too, and may take longer over it than the script that took it into the sandbox.
process.on("SIGTERM", () => {
  isEnding = true;
  void connection.closed.then(() => exit(TERMINATED));
});
process.on("exit", () => child.kill());
child.stderr.setEncoding("utf8").on("data", (text) => pane.stream(text));

function onUpdate({ sessionId: about, update }: SessionNotification): void {
  const kind = update.sessionUpdate;
  if (kind === "agent_message_chunk") pane.stream(wordsOf(update.content));
  // A conversation that is loaded is told again from its start.
  if (!turns && kind === "user_message_chunk") pane.show(`\n> ${wordsOf(update.content)}`);
  if (!turns) return;
  if (kind === "tool_call" || kind === "tool_call_update") tools.update(update);
  if (about !== sessionId) return;
  if (kind === "tool_call") turns.toolCalled();
  turns.hear(update);
}

/** What a request waits under: the program may withdraw it, and it goes with its turn. */
const whileWanted = (signal: AbortSignal) => (turns?.stopping ? AbortSignal.any([signal, turns.stopping]) : signal);

const connection = client({ name: "orcr" })
  .onNotification("session/update", ({ params }) => onUpdate(params))
  .onRequest("session/request_permission", ({ params, signal }) => {
    turns?.toolCalled();
    return tools.request(params, whileWanted(signal));
  })
  .onRequest("elicitation/create", ({ params, signal }) => questions.fillForm(params, whileWanted(signal)))
  .connect(
    wire(child.stdin, child.stdout, {
      message: () => silence.heard(),
      lostText: () => turns?.loseText(),
      noise(line) {
        pane.show(line.trim());
        silence.noise(line);
      },
    }),
  );
const { agent, signal: gone } = connection;

async function outputClosed(): Promise<void> {
  await sleep(EXIT_MS);
  if (!hasExited) exit(1, `${plan.name} closed its output, and did not exit.`);
}

void connection.closed.then(() => {
  if (gone.reason instanceof RangeError)
    exit(1, `${plan.name} sent ${gone.reason.message}, which is more than orcr takes.`);
  return outputClosed();
});
const awaitReply = plan.sandbox
  ? watchOutput(child.pid as number, () => void outputClosed())
  : <Reply>(reply: Reply) => reply;

let sessionId: string | undefined;
const ready = awaitReply(handshake(agent, plan, dialogs)).then(
  (opened) => {
    sessionId = opened.sessionId;
    const usage = new UsageMeter(plan.quirks, opened.model);
    turns = new HostTurns({
      ...{ plan, agent, sessionId, journal, pane, dialogs, silence, tools, usage, gone, awaitReply },
      explained: ({ kind, detail }) => ({ kind, detail: detail + confinement.advice(kind) }),
      abandon: (reason) => exit(1, reason),
    });
    pane.show(`${plan.name} is ready. Enter sends a prompt, and Esc interrupts.`);
    journal.signal({ type: "session", sessionId, cannotResume: opened.cannotResume }, { type: "ready" });
    return turns;
  },
  // If the connection has gone, the program's own exit says more.
  (error) => (gone.aborted ? new Promise<never>(() => {}) : exit(1, messageOf(error) + confinement.advice())),
);

let lastDelivery: string | undefined;
await server.listen({
  async prompt(prompt) {
    if (prompt.id === lastDelivery) return;
    lastDelivery = prompt.id;
    await (await ready).take(prompt);
  },
  answerQuestions(answers) {
    const answer = dialogs.current?.answer;
    answer?.(answers);
    return answer !== undefined;
  },
  interrupt: () => turns?.interrupt(),
  answer: (request, decision) => requests.answer(request, decision),
});
journal.listening();
