import { exactly } from "../../../contract/text.js";
import type { Decision, ToolCall } from "../../../contract/tool-call.js";
import type { Decider } from "../../signal.js";
import { subjectOf } from "./calls.js";
import type { Dialogs, HostDialog } from "./dialogs.js";
import type { ServerLink } from "./server-link.js";

const MOST_WAITING = 100;

/** `reason` is absent where nobody gave one. `outside` is set if the call may go beyond the sandbox. */
export type Clearance = { allow: true; outside: boolean } | { allow: false; reason?: string };

/** Puts calls to the gate and, where that is not enough, to the inbox and the pane at once. The first answer wins. */
export class PermissionRequests {
  readonly #open = new Map<string, (decision: Decision) => void>();
  #count = 0;

  constructor(
    private readonly server: ServerLink,
    private readonly dialogs: Dialogs,
  ) {}

  /** `signal` withdraws the call. */
  clear(call: ToolCall, signal: AbortSignal): Promise<Clearance> {
    return new Promise((resolve) => {
      if (signal.aborted) return resolve({ allow: false });
      signal.addEventListener("abort", () => resolve({ allow: false }), { once: true });
      void this.server.gate(call).then((verdict) => {
        if (verdict.say === "run") resolve({ allow: true, outside: !verdict.by.startsWith("mode:") });
        else if (verdict.say === "refuse") resolve({ allow: false, reason: verdict.why });
        else if (this.#open.size >= MOST_WAITING) resolve({ allow: false, reason: "Too many requests already wait." });
        else if (!signal.aborted) this.#ask(call, verdict.why, signal, resolve);
      });
    });
  }

  answer(request: string, decision: Decision): boolean {
    const settle = this.#open.get(request);
    settle?.(decision);
    return settle !== undefined;
  }

  #ask(call: ToolCall, why: string, signal: AbortSignal, resolve: (clearance: Clearance) => void): void {
    const request = `request.${++this.#count}`;
    const close = (by: Decider, allowed: boolean, reason?: string) => {
      this.#open.delete(request);
      this.dialogs.close(dialog, { type: "permission_closed", request, by, allowed });
      resolve(allowed ? { allow: true, outside: true } : { allow: false, reason });
    };
    const dialog: HostDialog = {
      kind: "permission",
      detail: exactly(subjectOf(call)),
      more: why,
      keys: "Enter for yes, Esc for no",
      submit: (typed) => {
        const word = typed.trim().toLowerCase();
        if (!["", "y", "yes", "n", "no"].includes(word)) return false;
        if (this.dialogs.settled) close("pane", !word.startsWith("n"));
        return true;
      },
      escape: () => close("pane", false),
    };
    this.#open.set(request, (decision) => close("orcr", decision.allow, decision.allow ? undefined : decision.reason));
    signal.addEventListener("abort", () => close("program", false), { once: true });
    this.dialogs.open(dialog, { type: "permission", request, call });
  }
}
