// Runs inside OpenCode, and puts its tool calls and permission requests to orcr.

import type { Reply } from "../driver.js";
import type { ReportedCall, Reporter } from "../reporter.js";
import type { Decider } from "../signal.js";
import { ESCALATION_LINE } from "../tool-calls.js";
import type {
  OpenCodeClient,
  OpenCodeConfig,
  OpenCodeRule,
  PermissionAsked,
  Permissions,
  QuestionAsked,
} from "./api.js";

const DIALOG_PERMISSIONS = ["bash", "edit", "webfetch"];
const DIALOG_TOOLS = new Set(["edit", "write", "apply_patch", "webfetch"]);
/** OpenCode asks only about a command line in which it finds a program to run. */
const RUNS_A_PROGRAM =
  /^(?!(cd|chdir|pushd|popd|export|unset|unsetenv|declare|local|readonly|typeset|if|for|while|until|case|select|function)\b)[\w./-]+( (?!\s*\()|$)/;

const askUnlessDenied = (action: string) => (action === "deny" ? action : "ask");
const asQuestion = (rule: OpenCodeRule): OpenCodeRule =>
  typeof rule === "string"
    ? askUnlessDenied(rule)
    : Object.fromEntries(Object.entries(rule).map(([pattern, action]) => [pattern, askUnlessDenied(action)]));

/** The user's rules with every yes turned into a question, so that the gate's `ask` is sure to raise a dialog. */
function alwaysAsking(permissions: Permissions = {}): Permissions {
  const { ...rules } = typeof permissions === "string" ? { "*": permissions } : permissions;
  for (const name of DIALOG_PERMISSIONS) {
    const rule = rules[name] ?? rules["*"] ?? "ask";
    // The last rule that matches wins.
    delete rules[name];
    rules[name] = asQuestion(
      typeof rule === "string" ? rule : { "*": rules["*"] === "deny" ? "deny" : "ask", ...rule },
    );
  }
  return rules;
}

interface OpenDialog {
  callId: string;
  asking: AbortController;
  /** The session of a request for permission. */
  session?: string;
  isQuestion?: true;
}

export class Guard {
  /** Who first said no since the model was last asked. A no that gives no reason makes OpenCode end the turn. */
  refusedBy?: Decider;
  /** The calls that passed the gate, until they end. */
  private readonly calls = new Map<string, { call: ReportedCall; allowed: boolean }>();
  private readonly dialogs = new Map<string, OpenDialog>();
  private readonly repliedByPlugin = new Set<string>();
  private servers: string[] = [];
  private raisesDialogs = false;

  constructor(
    private readonly reporter: Reporter,
    private readonly client: OpenCodeClient,
  ) {}

  configure(config: OpenCodeConfig, bypass: boolean): void {
    // OpenCode does not say who replied to a request, but all its plug-ins share this client.
    this.client._client.interceptors.request.use((request) => {
      const [, id] = /\/(?:permissions?|question)\/([^/?]+)/.exec(request.url) ?? [];
      if (id) this.repliedByPlugin.add(id);
      return request;
    });
    this.servers = Object.keys(config.mcp ?? {}).sort((a, b) => b.length - a.length);
    if (bypass) return;
    config.permission = alwaysAsking(config.permission);
    for (const agent of Object.values(config.agent ?? {})) agent.permission &&= alwaysAsking(agent.permission);
    this.raisesDialogs = true;
  }

  /** Throws to refuse the call. */
  async before(tool: string, id: string, input: Record<string, unknown>): Promise<void> {
    const server = this.servers.find((name) => tool.startsWith(`${name}_`));
    const name = server ? `mcp__${server}__${tool.slice(server.length + 1)}` : tool;
    const call = { tool_name: name, tool_input: input, tool_use_id: id };
    const dialogFollows =
      this.raisesDialogs &&
      (tool === "bash" ? RUNS_A_PROGRAM.test(`${input.command}`.replace(ESCALATION_LINE, "")) : DIALOG_TOOLS.has(tool));
    const reply = dialogFollows
      ? await this.reporter.gate(call)
      : await this.reporter.clear(call, () => this.reporter.ask({ ...call, no_dialog: true }));
    if (reply.say === "deny") throw new Error(reply.reason);
    this.calls.set(id, { call, allowed: reply.say === "allow" });
  }

  async asked({ id, sessionID: session, permission, metadata, tool }: PermissionAsked): Promise<void> {
    const callId = tool?.callID ?? id;
    // A request about a loop of repeated calls is not about any one of them.
    const known = permission === "doom_loop" ? undefined : this.calls.get(callId);
    let reply: Reply = { say: "allow" };
    if (!known?.allowed) {
      const asking = new AbortController();
      this.dialogs.set(id, { callId, asking, session });
      reply = await this.reporter.ask(
        known?.call ?? { tool_name: permission, tool_input: metadata, tool_use_id: callId },
        asking.signal,
      );
      // One call can raise a second request, for its folder and then for itself.
      if (known && reply.say === "allow") known.allowed = true;
    }
    if (reply.say === "deny") this.refusedBy ??= "orcr";
    const body = reply.say === "deny" ? { reply: "reject", message: reply.reason } : { reply: "once" };
    await this.client._client.post({ url: `/permission/${id}/reply`, body });
  }

  async questioned({ id, questions, tool }: QuestionAsked): Promise<void> {
    const dialog = { callId: tool?.callID ?? id, asking: new AbortController(), isQuestion: true as const };
    this.dialogs.set(id, dialog);
    const call = { tool_name: "question", tool_input: { questions }, tool_use_id: dialog.callId };
    const answers = await this.reporter.question(call, dialog.asking.signal);
    await this.client._client.post({ url: `/question/${id}/reply`, body: { answers } });
  }

  replied(request: string, refused: boolean, dropped = false): void {
    const by = dropped ? "program" : this.repliedByPlugin.delete(request) ? "hook" : "pane";
    if (refused) this.refusedBy ??= by;
    const dialog = this.dialogs.get(request);
    if (!dialog) return;
    this.dialogs.delete(request);
    // Otherwise the hook waits on, so that orcr hears of a request however soon it was answered.
    if (dropped) dialog.asking.abort();
    const known = this.calls.get(dialog.callId);
    if (known && !refused) known.allowed = true;
    this.reporter.record({ type: "result", call: dialog.callId, refused, by });
    if (!refused || dropped || !dialog.session) return;
    // A no to one request makes OpenCode reject all the others of its session.
    for (const [other, { session }] of this.dialogs) if (session === dialog.session) this.replied(other, true, true);
  }

  /** Closes every open dialog, as nobody's answer. */
  async dismissDialogs(): Promise<void> {
    const dismissals = [...this.dialogs].map(([id, { isQuestion }]) => {
      this.replied(id, true, true);
      const url = isQuestion ? `/question/${id}/reject` : `/permission/${id}/reply`;
      return this.client._client.post({ url, body: { reply: "reject" } });
    });
    await Promise.allSettled(dismissals);
  }

  endTurn(): void {
    for (const request of this.dialogs.keys()) this.replied(request, true, true);
    this.refusedBy = undefined;
    this.calls.clear();
    this.repliedByPlugin.clear();
  }
}
