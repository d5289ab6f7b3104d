// Runs inside pi, which has no hooks, permissions or MCP client of its own.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Reply, TranscriptRecord } from "../driver.js";
import type { McpServer } from "../provider.js";
import { type Call, Reporter } from "../reporter.js";
import { failureKind, pasteable } from "../text.js";
import { redeemTicket } from "../ticket.js";
import type { Context, Pi } from "./api.js";
import { retryDelayMs } from "./retries.js";

const RETRY_SLACK_MS = 1500;

async function addMcpTools(pi: Pi, dir: string): Promise<void> {
  const servers: Record<string, McpServer> = JSON.parse(readFileSync(`${dir}/mcp.json`, "utf8"));
  for (const [name, server] of Object.entries(servers)) {
    const client = await (await import("../mcp-client.js")).connectMcp(server);
    pi.on("session_shutdown", client.close);
    for (const tool of await client.tools()) {
      pi.registerTool({
        name: `mcp__${name}__${tool.name}`,
        label: tool.name,
        description: tool.description ?? "",
        parameters: tool.inputSchema,
        async execute(_id, input, signal) {
          const { text, failed } = await client.call(tool.name, input, signal);
          if (failed) throw new Error(text);
          return { content: [{ type: "text", text }] };
        },
      });
    }
  }
}

/** The first answer wins: orcr's, or the one given in pi's dialog. */
async function askAnyone(reporter: Reporter, call: Call, { ui, signal: turn }: Context): Promise<Reply> {
  const asking = new AbortController();
  const signal = turn ? AbortSignal.any([asking.signal, turn]) : asking.signal;
  const inPane = ui
    .confirm("Allow this call?", pasteable(`${call.tool_name} ${JSON.stringify(call.tool_input)}`), { signal })
    .then((yes): Reply => (yes ? { say: "allow" } : { say: "deny", reason: "The user said no." }));
  return Promise.race([reporter.ask(call, signal), inPane]).finally(() => asking.abort());
}

export default async function orcr(pi: Pi): Promise<void> {
  const dir = process.env.ORCR_LAUNCH_DIR ?? "";
  const reporter = new Reporter(dir);
  let turn: string | undefined;
  let failures = 0;
  let givingUp: NodeJS.Timeout | undefined;

  function close(record: TranscriptRecord): void {
    if (turn) reporter.record(record);
    turn = undefined;
    failures = 0;
  }

  pi.on("session_start", (_event, { sessionManager }) => {
    reporter.sessionId = sessionManager.getSessionId();
    return reporter.note("SessionStart");
  });

  pi.on("input", async ({ text: typed }, { model }) => {
    const text = redeemTicket(typed, dir);
    const opens = turn === undefined;
    turn ??= randomUUID();
    const id = turn;
    await reporter.note("UserPromptSubmit", { prompt_id: id, prompt: text });
    if (opens) reporter.record({ type: "turn", id });
    if (!model) close({ type: "failed", kind: "login", detail: "pi has no model. Use /login in its pane." });
    return { action: "transform", text };
  });

  pi.on("agent_start", () => clearTimeout(givingUp));
  pi.on("session_before_compact", () => clearTimeout(givingUp));

  pi.on("message_end", ({ message: { role, content, model, usage } }) => {
    if (role !== "assistant") return;
    const message = randomUUID();
    const { input, output, cacheRead, cacheWrite } = usage;
    const texts = content.flatMap(({ text }): TranscriptRecord[] => (text ? [{ type: "text", message, text }] : []));
    reporter.record(...texts, { type: "usage", message, usage: { model, input, output, cacheRead, cacheWrite } });
  });

  pi.on("agent_end", ({ messages }, { cwd }) => {
    const { stopReason, errorMessage: detail = "" } = messages.findLast(({ role }) => role === "assistant") ?? {};
    if (stopReason !== "error") return close({ type: stopReason === "aborted" ? "interrupted" : "completed" });
    const kind = failureKind(detail);
    const delay = kind === "login" ? undefined : retryDelayMs(++failures, cwd);
    givingUp = setTimeout(
      () => close({ type: "failed", kind, detail }),
      delay === undefined ? 0 : delay + RETRY_SLACK_MS,
    );
  });

  pi.on("tool_call", async ({ toolName, toolCallId, input }, context) => {
    const call = { tool_name: toolName, tool_input: input, tool_use_id: toolCallId };
    const reply = await reporter.clear(call, () => askAnyone(reporter, call, context));
    return reply.say === "deny" ? { block: true, reason: reply.reason } : undefined;
  });

  await addMcpTools(pi, dir);
}
