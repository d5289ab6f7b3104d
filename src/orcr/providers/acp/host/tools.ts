import type { RequestPermissionRequest, RequestPermissionResponse, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { oneLine, shorten } from "../../../contract/text.js";
import { PLAIN_DENIAL, type ToolCall } from "../../../contract/tool-call.js";
import type { HostPlan } from "../plan.js";
import { approvedEdit } from "./approved-edit.js";
import {
  asksEarly,
  type DescribedCall,
  diffsOf,
  isSpeltOut,
  merged,
  subjectOf,
  toolCallOf,
  understates,
} from "./calls.js";
import type { ProgramSandbox } from "./confinement.js";
import type { Journal } from "./journal.js";
import type { ModelNote } from "./notes.js";
import { HOW_TO_LEAVE, looksStopped, runOutside } from "./outside.js";
import type { PaneScreen } from "./pane.js";
import type { Questions } from "./questions.js";
import type { Clearance, PermissionRequests } from "./requests.js";
import type { ServerLink } from "./server-link.js";

/** A program that never finishes its calls must not fill the host's memory. */
const MOST_OPEN_CALLS = 1000;
/** How long a request waits for its call's input. The call may have none. */
const INPUT_MS = 2000;

interface OpenCall {
  described: DescribedCall;
  asked?: boolean;
  begun?: boolean;
  /** The answer to the first of two requests, which holds for the second if that is about the same. */
  cleared?: { subject: string; clearance: Clearance };
  onUpdate?(): void;
  /** Makes an approved change that the sandbox kept the program from making, and says what came of it. */
  makeEdit?: () => string;
}

interface ToolCallDependencies {
  plan: HostPlan;
  journal: Journal;
  pane: PaneScreen;
  server: ServerLink;
  requests: PermissionRequests;
  questions: Questions;
  confinement: ProgramSandbox;
  /** Aborted when the open turn stops. */
  stopping(): AbortSignal;
  tell(note: ModelNote): void;
  /** The program did, without asking, what a deny rule forbids. */
  breached(detail: string): void;
  /** What was said since the last call was a subagent's. */
  subagentEnded(): void;
}

const brief = (call: ToolCall) => shorten(oneLine(subjectOf(call)), 200);

/** Follows a program's tool calls, and answers its requests for permission. */
export class ToolCalls {
  readonly #open = new Map<string, OpenCall>();
  /** Calls that the program was not let make. What it goes on to say of one does not mean that it ran. */
  readonly #withheld = new Set<string>();
  readonly #reports = new Set<Promise<void>>();
  #toldHowToLeave = false;

  constructor(private readonly host: ToolCallDependencies) {}

  get running(): boolean {
    return this.#open.size > 0;
  }

  update(update: ToolCallUpdate): void {
    const isOver = update.status === "completed" || update.status === "failed";
    if (this.#withheld.has(update.toolCallId)) return void (isOver && this.#withheld.delete(update.toolCallId));
    const open = this.#track(update);
    open.onUpdate?.();
    const { subagentKey } = this.host.plan.quirks;
    if (isOver && subagentKey && subagentKey in Object(open.described.rawInput)) this.host.subagentEnded();
    if (isOver) this.#finish(open);
    else if (!open.begun && isSpeltOut(open.described, this.host.plan)) this.#begin(open);
  }

  /** Ends the calls that the program left open, and resolves when there is nothing more to tell of any. */
  async settle(): Promise<void> {
    for (const open of this.#open.values()) this.#finish(open);
    this.#withheld.clear();
    await Promise.all(this.#reports);
  }

  async request({ toolCall, options }: RequestPermissionRequest, signal: AbortSignal) {
    const { plan, questions } = this.host;
    // Never an "always": that would write to the user's settings, and take later calls past the gate.
    const once = (yes: boolean) => options.findLast(({ kind }) => kind === (yes ? "allow_once" : "reject_once"));
    this.#withheld.delete(toolCall.toolCallId);
    const toolCallId = this.#idOf(toolCall);
    const known = this.#open.get(toolCallId);
    if (known && !plan.quirks.inputFirst && asksEarly(toolCall, known.described)) await this.#nextUpdate(known);
    const isFirstOfTwo = known && understates(toolCall, known.described, plan);
    const open = Object.assign(this.#track({ ...(!isFirstOfTwo && toolCall), toolCallId }), { asked: true });
    const { described } = open;
    const call = toolCallOf(described, plan);
    this.#begin(open);
    let answers: Record<number, unknown> | undefined;
    let status: "allowed" | "refused" | "ran outside" = "refused";
    if (!once(true)) this.#refused(call, `${plan.name} offered no way to allow it just once.`);
    else if (call.kind === "other" && questions.isQuestionTool(described.rawInput)) {
      answers = await questions.answerTool(described.rawInput, signal);
      if (answers) status = "allowed";
    } else status = await this.#decide(open, call, signal);

    if (!isFirstOfTwo) open.cleared = undefined;
    if (status !== "allowed") {
      if (this.#open.has(described.toolCallId)) this.#withheld.add(described.toolCallId);
      this.#finish(open, status);
    }
    const optionId = signal.aborted ? undefined : once(status === "allowed")?.optionId;
    const outcome: RequestPermissionResponse["outcome"] =
      optionId === undefined ? { outcome: "cancelled" } : { outcome: "selected", optionId };
    return { outcome, answers };
  }

  /** Some programs ask about a call under another id than the one that they announced it with. */
  #idOf(asked: ToolCallUpdate): string {
    if (this.#open.has(asked.toolCallId)) return asked.toolCallId;
    const subject = (described: DescribedCall) => subjectOf(toolCallOf(described, this.host.plan));
    const wanted = subject(merged(undefined, asked));
    const announced = [...this.#open.values()].find((open) => !open.asked && subject(open.described) === wanted);
    return (announced?.described ?? asked).toolCallId;
  }

  #nextUpdate(open: OpenCall): Promise<void> {
    return new Promise((resolve) => {
      open.onUpdate = resolve;
      setTimeout(resolve, INPUT_MS);
    });
  }

  async #decide(open: OpenCall, call: ToolCall, signal: AbortSignal) {
    const { plan, requests, tell } = this.host;
    // Taken now, since the program can describe the call afresh while a person decides.
    const diffs = diffsOf(open.described);
    const subject = subjectOf(call);
    const clearance = open.cleared?.subject === subject ? open.cleared.clearance : await requests.clear(call, signal);
    open.cleared = { subject, clearance };
    if (!clearance.allow) {
      if (clearance.reason) this.#refused(call, clearance.reason, open.asked && clearance.reason === PLAIN_DENIAL);
      return "refused";
    }
    if (!plan.sandbox?.canLeave || !clearance.outside) return "allowed";
    if (call.leavesSandbox) {
      tell({ text: await runOutside(call, plan, signal) });
      return "ran outside";
    }
    if (call.kind === "edit") open.makeEdit = approvedEdit(diffs, plan.cwd);
    return "allowed";
  }

  /** A call is logged and shown once, when the program has said what it is about. */
  #begin(open: OpenCall): void {
    if (open.begun) return;
    open.begun = true;
    const { plan, journal, pane } = this.host;
    const call = toolCallOf(open.described, plan);
    journal.signal({ type: "tool_call", tool: call.tool, summary: brief(call) });
    pane.show(`• ${call.kind} ${brief(call)}`);
  }

  #refused(call: ToolCall, reason: string, isKnown = false): void {
    this.host.tell({ text: `This call was refused: ${brief(call)}\n${reason}`, isRefusal: true, isKnown });
  }

  #track(update: ToolCallUpdate): OpenCall {
    const known = this.#open.get(update.toolCallId);
    if (!known) this.host.confinement.beforeCall();
    const open = Object.assign(known ?? {}, { described: merged(known?.described, update) });
    this.#open.set(update.toolCallId, open);
    const [oldest] = this.#open.values();
    if (oldest && this.#open.size > MOST_OPEN_CALLS) this.#finish(oldest);
    return open;
  }

  #finish(open: OpenCall, status: string = open.described.status ?? "pending"): void {
    const { plan, pane, confinement, tell } = this.host;
    const { described, asked, makeEdit } = open;
    // An update that says nothing of a call that is not open is the program's last word on one that is over.
    if (!this.#open.delete(described.toolCallId) || !(open.begun || described.title || described.kind)) return;
    const call = toolCallOf(described, plan);
    const changes = call.kind === "shell" || call.kind === "edit";
    this.#begin(open);
    pane.show(`  ${status}: ${brief(call)}`);
    if (changes) confinement.afterCall();
    if (makeEdit && status === "failed") tell({ text: makeEdit() });
    else if (changes && plan.sandbox?.canLeave && !call.leavesSandbox) this.#hint(described);
    // A file's tool that failed did nothing, where a command that failed still ran.
    if (asked || status === "pending" || (status === "failed" && call.paths)) return;
    const report = this.#report(open, call).finally(() => this.#reports.delete(report));
    this.#reports.add(report);
  }

  #hint(described: DescribedCall): void {
    if (this.#toldHowToLeave || !looksStopped(described)) return;
    this.#toldHowToLeave = true;
    this.host.tell({ text: HOW_TO_LEAVE });
  }

  /** For a call that the program made without asking. */
  async #report(open: OpenCall, call: ToolCall): Promise<void> {
    const { plan, server, stopping, breached } = this.host;
    const signal = stopping();
    const rule = await server.report({ ...call, leavesSandbox: !plan.sandbox });
    if (rule) breached(`${plan.name} did this without asking, against the rule ${rule}: ${brief(call)}`);
    else if (call.leavesSandbox && plan.sandbox?.canLeave) await this.#decide(open, call, signal);
  }
}
