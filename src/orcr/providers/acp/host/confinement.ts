import type { BlockedKind } from "../../../contract/agent.js";
import type { Decision } from "../../../contract/tool-call.js";
import { Sandbox } from "../../../permissions/sandbox/sandbox.js";
import { inSandbox } from "../../../permissions/sandbox/scripts.js";
import type { HostPlan } from "../plan.js";
import { marked } from "./output.js";
import type { PaneScreen } from "./pane.js";
import { rehearse } from "./process.js";
import type { PermissionRequests } from "./requests.js";

const MOST_NAMED = 5;

interface ConfinementDependencies {
  plan: HostPlan;
  pane: PaneScreen;
  requests: PermissionRequests;
  /** Whether a tool call is running. If none is, a connection is the program's own. */
  isCallRunning(): boolean;
}

/** Serves the sandbox that the whole program runs in, so that it reaches its model whether or not a server runs. */
export class ProgramSandbox {
  readonly #sandbox: Sandbox | undefined;
  readonly #refused = new Set<string>();

  constructor(private readonly host: ConfinementDependencies) {
    const { sandbox } = host.plan;
    this.#sandbox = sandbox ? new Sandbox(sandbox.dir, (name, signal) => this.#clear(name, signal)) : undefined;
  }

  /** The command line that starts the program. */
  async enter(): Promise<string[]> {
    const { argv, before } = this.host.plan;
    if (before) await rehearse(before, this.host.plan);
    await this.#sandbox?.prepare();
    return this.#sandbox ? inSandbox(this.#sandbox.dir, marked(argv)) : argv;
  }

  /** Puts right what a call could do in spite of the sandbox, such as making a repository with hooks. */
  afterCall(): void {
    this.#sandbox?.afterCall();
  }

  /** What to add to a failure that the sandbox may have caused. A refused host can pass for a refused login. */
  advice(kind: BlockedKind = "error"): string {
    const { name, sandbox } = this.host.plan;
    const key = `defaults.providers.${name}.hosts`;
    if (this.#refused.size > 0) return `\nThe sandbox kept it from ${[...this.#refused].join(", ")}. See ${key}.`;
    const mayLackHosts = kind === "error" && sandbox?.knowsHosts === false;
    return mayLackHosts ? `\nIf the sandbox keeps it from its model, set ${key}.` : "";
  }

  async #clear(host: string, signal: AbortSignal): Promise<Decision> {
    const { plan, pane, requests, isCallRunning } = this.host;
    const isOwn = !isCallRunning();
    // Nobody wants to be asked about a program's statistics and update checks.
    const isChatter =
      (isOwn && plan.sandbox?.knowsHosts) ||
      plan.quirks.statisticsHosts?.some((name) => `.${host}`.includes(`.${name}:`));
    const clearance = isChatter
      ? { allow: false, reason: undefined }
      : await requests.clear({ kind: "network", tool: "network", host, input: { host } }, signal);
    if (clearance.allow) return { allow: true };
    if (isOwn && !this.#refused.has(host) && this.#refused.size < MOST_NAMED) {
      this.#refused.add(host);
      pane.show(`(The sandbox kept ${plan.name} from ${host}.)`);
    }
    return { allow: false, reason: clearance.reason ?? "" };
  }

  /** A host that was refused before may be asked about again. */
  beforeCall(): void {
    this.#sandbox?.beforeCall();
  }
}
