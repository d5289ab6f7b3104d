// From a program's permission dialog to an approval, and from the approval's outcome back to the dialog.
import { existsSync } from "node:fs";
import type { Actor, ActorRef, ApprovalRecord } from "../../../core/index.js";
import { type Decision, PLAIN_DENIAL, type ToolCall } from "../../contract/tool-call.js";
import { leaveRules } from "../../permissions/judge.js";
import type { Decider, Signal } from "../../providers/signal.js";
import type { AgentExtension } from "../agents/extension.js";
import { type AgentRecord, isActive, launchFolderOf, type PermissionRequest } from "../agents/record.js";
import type { ApprovalDependencies } from "./dependencies.js";
import { decisionOf, PermissionGate } from "./gate.js";

/** What requests need of the inbox. */
interface RequestTracker {
  track(work: () => Promise<unknown>): void;
  announce(approval: ApprovalRecord): void;
  watch(approval: ApprovalRecord): void;
  withdraw(id: string, by?: ActorRef): Promise<void>;
}

type Closing = Extract<Signal, { type: "permission_closed" }>;

/** `pane` is whoever answered in the agent's own pane. A hook or the program itself is no person. */
const actorFor = (by: Decider): Actor => ({ id: by, kind: by === "pane" ? "user" : "service" });

const INTERRUPTED = "The orcr server restarted before this was settled, and it did not run. Ask again.";

function refusalOf({ status, decisions }: ApprovalRecord): string {
  const comment = decisions.at(-1)?.comment;
  if (status === "rejected") return comment ? `The owner denied this: ${comment}` : PLAIN_DENIAL;
  return status === "expired" ? "Nobody approved this in time, so it did not run." : INTERRUPTED;
}

export class Requests {
  readonly #gate: PermissionGate;
  /** The requests whose approvals are being filed. A hook can close one in that time. */
  readonly #filing = new Map<string, { closing?: Closing }>();

  constructor(
    private readonly dependencies: ApprovalDependencies,
    private readonly inbox: RequestTracker,
  ) {
    this.#gate = new PermissionGate(dependencies);
    dependencies.rules.onChange(() => {
      for (const agent of dependencies.agents.roster.slotHolders()) this.#guard(agent);
    });
  }

  readonly extension: AgentExtension = {
    gate: (agent, call) => this.#gate.check(agent, call),
    pruning: ({ uuid }, { dryRun }) => void (dryRun || this.dependencies.rules.forgetAgent(uuid)),
    signal: (agent, signal) => this.#hear(agent, signal),
    connected: (agent) => {
      this.#guard(agent);
      this.inbox.track(() => this.#gate.catchUp(agent));
      for (const { request, approvalId } of agent.asking ?? []) {
        this.inbox.track(async () => {
          const approval = approvalId && (await this.dependencies.runtime.approvals.get(approvalId));
          if (approval) this.inbox.watch(approval);
          else await this.#answer(agent.uuid, request, { allow: false, reason: INTERRUPTED });
        });
      }
    },
  };

  /** Tells the agent the outcome of an approval that is no longer pending. */
  async carryOut(approval: ApprovalRecord): Promise<void> {
    const agent = this.dependencies.agents.roster.find(approval.actor.id);
    if (!agent || !isActive(agent)) return this.inbox.withdraw(approval.id);
    const open = agent.asking?.find(({ approvalId }) => approvalId === approval.id);
    // After a restart, `connected` comes back to it.
    if (open && !this.dependencies.fleet.session(agent.uuid)) return;
    const isApproved = approval.status === "approved";
    const decision: Decision = isApproved
      ? decisionOf(await this.#gate.redeem(agent, approval))
      : { allow: false, reason: refusalOf(approval) };
    if (!open) return;
    this.#change(agent.uuid, open.request, { settled: true });
    await this.#answer(agent.uuid, open.request, decision);
  }

  /** Whether an agent still waits for this approval. */
  awaits({ id, actor }: ApprovalRecord): boolean {
    const agent = this.dependencies.agents.roster.find(actor.id);
    return Boolean(agent && isActive(agent) && agent.asking?.some(({ approvalId }) => approvalId === id));
  }

  /** Whether this approval's request was answered outside orcr, though the trail cannot yet say by whom. */
  isAnswered({ id, actor }: ApprovalRecord): boolean {
    const { asking = [] } = this.dependencies.agents.roster.find(actor.id) ?? {};
    return asking.some(({ approvalId, answered }) => approvalId === id && answered);
  }

  /** Readies the agent for the times when no server listens. */
  #guard(agent: AgentRecord): void {
    const { fleet, home, rules } = this.dependencies;
    const [session, launch] = [fleet.session(agent.uuid), launchFolderOf(home, agent)];
    if (!session || !existsSync(launch)) return;
    const inForce = rules.inForce(agent);
    session.guard(inForce.deny.length > 0);
    leaveRules(launch, inForce);
  }

  /** Runs in the signal's transaction, so a wait never takes the dialog for one that nobody will answer. */
  #hear(agent: AgentRecord, signal: Signal): void {
    const { uuid, asking } = agent;
    const later = (work: () => Promise<unknown>) => this.dependencies.store.afterCommit(() => this.inbox.track(work));
    // A hook may have been deciding alone just as this server connected.
    if (signal.type === "turn_closed") later(() => this.#gate.catchUp(agent));
    if (signal.type === "permission") {
      this.#set(uuid, [...(asking ?? []), { request: signal.request }]);
      this.#filing.set(`${uuid} ${signal.request}`, {});
      later(() => this.#open(uuid, signal.request, signal.call));
    } else if (signal.type === "permission_answered") {
      this.#change(uuid, signal.request, { answered: true });
    } else if (signal.type === "permission_closed" && asking) {
      const closed = asking.find(({ request }) => request === signal.request);
      const others = asking.filter((other) => other !== closed);
      // One that was answered earlier has had its `unblocked`.
      this.#set(uuid, others.length === 0 && closed?.answered ? undefined : others);
      const id = closed?.settled ? undefined : closed?.approvalId;
      if (id) later(() => this.#closedElsewhere(id, signal));
      const filing = this.#filing.get(`${uuid} ${signal.request}`);
      if (filing) filing.closing = signal;
    } else if (asking?.length === 0 && (signal.type === "unblocked" || signal.type === "blocked")) {
      this.#set(uuid, undefined);
    }
  }

  async #open(uuid: string, request: string, call: ToolCall): Promise<void> {
    const { inbox } = this;
    const { agents } = this.dependencies;
    const filing = this.#filing.get(`${uuid} ${request}`);
    const result = await this.#gate
      .ask(agents.roster.get(uuid), call, request)
      .finally(() => this.#filing.delete(`${uuid} ${request}`));
    if (result.status !== "approval-required") return this.#answer(uuid, request, decisionOf(result));
    this.#change(uuid, request, { approvalId: result.approval.id });
    if (this.awaits(result.approval)) inbox.announce(result.approval);
    else await this.#closedElsewhere(result.approval.id, filing?.closing ?? { by: "program", allowed: false });
  }

  async #closedElsewhere(id: string, { by, allowed }: Pick<Closing, "by" | "allowed">): Promise<void> {
    const { inbox } = this;
    const { runtime } = this.dependencies;
    if (!allowed) return inbox.withdraw(id, actorFor(by));
    if ((await runtime.approvals.get(id))?.status !== "pending") return;
    await runtime.approvals.decide(id, { status: "approved", approver: actorFor(by) });
  }

  async #answer(uuid: string, request: string, decision: Decision): Promise<void> {
    await this.dependencies.fleet.session(uuid)?.answer(request, decision);
  }

  #change(uuid: string, request: string, patch: Partial<PermissionRequest>): void {
    const { asking } = this.dependencies.agents.roster.get(uuid);
    this.#set(
      uuid,
      asking?.map((open) => (open.request === request ? { ...open, ...patch } : open)),
    );
  }

  #set(uuid: string, asking: PermissionRequest[] | undefined): void {
    const approvalId = asking?.find(
      ({ approvalId, settled, answered }) => approvalId && !settled && !answered,
    )?.approvalId;
    this.dependencies.agents.roster.update(uuid, { asking, approvalId });
  }
}
