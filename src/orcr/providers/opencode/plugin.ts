// Runs inside OpenCode, which takes every export of this file for a plug-in.
import { randomUUID } from "node:crypto";
import { loadBounds } from "../../permissions/bounds.js";
import type { TranscriptRecord } from "../driver.js";
import { Reporter } from "../reporter.js";
import { failureKind } from "../text.js";
import { redeemTicket } from "../ticket.js";
import type { Client, Config, Event, Failure, Message } from "./api.js";
import { Guard } from "./guard.js";

function closingFor({ name, data }: Failure): TranscriptRecord {
  if (name === "MessageAbortedError") return { type: "interrupted" };
  const detail = data?.message ?? name;
  return {
    type: "failed",
    kind: name === "ProviderAuthError" ? "login" : failureKind(`${data?.statusCode} ${detail}`),
    detail,
  };
}

function usageOf({ id, modelID, tokens: { input, output, reasoning, cache } }: Message): TranscriptRecord {
  const usage = { model: modelID, input, output: output + reasoning, cacheRead: cache.read, cacheWrite: cache.write };
  return { type: "usage", message: id, usage };
}

export async function orcr({ client }: { client: Client }) {
  const dir = process.env.ORCR_LAUNCH_DIR;
  return dir ? hooks(dir, client) : {};
}

function hooks(dir: string, client: Client) {
  const reporter = new Reporter(dir);
  const guard = new Guard(reporter, client);
  const subagentSessions = new Set<string>();
  let turn: { id: string; busy: boolean; closing: TranscriptRecord; counted: Set<string> } | undefined;
  /** The last prompt, if it came while a turn was open. */
  let joined: string | undefined;

  function submit(prompt: string, busy = false): Promise<void> {
    joined = turn && prompt;
    if (!turn) {
      turn = { id: randomUUID(), busy, closing: { type: "interrupted" }, counted: new Set() };
      reporter.record({ type: "turn", id: turn.id });
    }
    return reporter.note("UserPromptSubmit", { prompt_id: turn.id, prompt });
  }

  function close(): void {
    guard.endTurn();
    if (turn) reporter.record(turn.closing);
    turn = undefined;
  }

  async function onEvent({ type, properties }: Event): Promise<void> {
    const isMain = "sessionID" in properties && properties.sessionID === reporter.sessionId;
    if (type === "permission.asked") await guard.asked(properties);
    if (type === "permission.replied") guard.replied(properties.requestID, properties.reply === "reject");
    if (type === "session.created" && properties.info.parentID) subagentSessions.add(properties.info.id);
    // A prompt that joins a turn in its last moment is answered after that turn has gone idle.
    if (!turn && joined !== undefined && type === "session.status" && isMain && properties.status.type === "busy") {
      return submit(joined, true);
    }
    if (!turn) return;
    if (type === "message.updated" && properties.info.time.completed && !turn.counted.has(properties.info.id)) {
      const { info } = properties;
      turn.counted.add(info.id);
      reporter.record(usageOf(info));
      if (isMain && turn.closing.type !== "failed") turn.closing = { type: info.finish ? "completed" : "interrupted" };
    }
    if (type === "session.error" && isMain && properties.error?.name !== "ContextOverflowError" && properties.error) {
      turn.closing = closingFor(properties.error);
      if (!turn.busy) close();
    } else if (type === "session.status" && isMain) {
      // An earlier turn can report that it is idle a second time.
      if (properties.status.type !== "idle") turn.busy = true;
      else if (turn.busy) close();
    }
  }

  return {
    async config(config: Config) {
      guard.configure(config, loadBounds(dir).mode === "bypass");
      await reporter.note("SessionStart");
    },
    // An OpenCode that the agent runs as a command inherits this plug-in, and is not the one that orcr follows.
    "shell.env": async (_call: unknown, { env }: { env: Record<string, string> }) => {
      env.ORCR_LAUNCH_DIR = "";
    },
    event: ({ event }: { event: Event }) => onEvent(event),
    async "chat.message"({ sessionID }: { sessionID: string }, { parts }: { parts: { text?: string }[] }) {
      if (subagentSessions.has(sessionID)) return;
      for (const part of parts) part.text &&= redeemTicket(part.text, dir);
      if (sessionID !== reporter.sessionId) close();
      reporter.sessionId = sessionID;
      await submit(parts.find(({ text }) => text)?.text ?? "");
    },
    "tool.execute.before": (
      { tool, callID }: { tool: string; callID: string },
      { args }: { args: Record<string, unknown> },
    ) => guard.before(tool, callID, args),
    async "experimental.text.complete"(at: { sessionID: string; messageID: string }, { text }: { text: string }) {
      if (at.sessionID === reporter.sessionId && text) reporter.record({ type: "text", message: at.messageID, text });
    },
  };
}
