import { type ActorRef, type ApprovalRecord, CapabilityError } from "../../../core/index.js";
import type { CallContext } from "../../contract/procedures.js";
import { runAt } from "../../system/timers.js";
import type { ApprovalDependencies } from "./dependencies.js";
import { HeldCalls } from "./held-calls.js";
import { Requests } from "./requests.js";
import { isToolCall } from "./tools.js";

/** Follows each approval from its request to whatever its outcome sets off. The runtime's store holds the truth. */
export class Inbox {
  readonly #requests: Requests;
  readonly #held: HeldCalls;
  /** The pending approvals, each with what cancels its timer. */
  readonly #watched = new Map<string, { asker: string; cancel(): void }>();
  readonly #settling = new Map<string, Promise<void>>();
  readonly #work = new Set<Promise<unknown>>();

  constructor(private readonly dependencies: ApprovalDependencies) {
    this.#requests = new Requests(dependencies, this);
    this.#held = new HeldCalls(dependencies);
  }

  /** Picks up what the last server left open, and withdraws what nobody waits for any more. */
  async start(): Promise<() => Promise<void>> {
    const { agents, runtime, events } = this.dependencies;
    agents.extensions.push(this.#requests.extension);
    const open = [
      ...(await runtime.approvals.list({ status: "pending" })),
      ...(await runtime.approvals.list({ status: "approved" })),
    ];
    for (const id of this.#held.ids()) if (!open.some((approval) => approval.id === id)) this.#held.forget(id);
    for (const approval of open) {
      if (this.#held.has(approval.id)) this.watch(approval);
      else if (!this.#requests.awaits(approval)) await this.withdraw(approval.id);
    }
    events.listen((event) => {
      if (event.type !== "agent.status" || event.agent.status !== "ended") return;
      for (const [id, { asker }] of this.#watched) {
        if (asker === event.uuid && !this.#held.has(id)) this.track(() => this.withdraw(id));
      }
    });
    return () => this.caughtUp();
  }

  /** Runs `work` in the background. */
  track(work: () => Promise<unknown>): void {
    const done = work().catch((error) => this.dependencies.log.error("handling an approval", error));
    this.#work.add(done);
    void done.then(() => this.#work.delete(done));
  }

  /** Resolves when every request that has been heard of is in the store. */
  async caughtUp(): Promise<void> {
    await Promise.all(this.#work);
  }

  isAnswered(approval: ApprovalRecord): boolean {
    return this.#requests.isAnswered(approval);
  }

  /** Keeps a caller's request until the owner decides. */
  hold(approval: ApprovalRecord, context: CallContext): void {
    if (this.#held.has(approval.id)) return;
    this.#held.hold(approval.id, context);
    this.announce(approval);
  }

  announce(approval: ApprovalRecord): void {
    this.watch(approval);
    this.#tell("approval.requested", approval);
  }

  watch({ id, actor, status, requestedAt, expiresAt }: ApprovalRecord): void {
    // Had the clock been set back since the request, its expiry would lie further ahead than its whole length.
    const due = Math.min(expiresAt.getTime() + 1, Date.now() + expiresAt.getTime() - requestedAt.getTime());
    const cancel = runAt(status === "pending" ? due : Date.now(), () => this.track(() => this.#expire(id)));
    this.#watched.get(id)?.cancel();
    this.#watched.set(id, { asker: actor.id, cancel });
  }

  /** Its time is up, even if the clock has been set back and says otherwise. */
  async #expire(id: string): Promise<void> {
    await this.dependencies.records.approvals.update(id, (approval) =>
      approval.status === "pending"
        ? {
            changed: true,
            approval: { ...approval, status: "expired", endedAt: Math.min(Date.now(), approval.expiresAt) },
          }
        : { changed: false, approval },
    );
    await this.settle(id);
  }

  /** Carries out the approval's outcome, if it has one. */
  settle(id: string): Promise<void> {
    const settling = this.#settling.get(id) ?? this.#carryOut(id).finally(() => this.#settling.delete(id));
    this.#settling.set(id, settling);
    return settling;
  }

  async withdraw(id: string, by?: ActorRef): Promise<void> {
    try {
      this.#close(await this.dependencies.runtime.approvals.cancel(id, { by }));
    } catch (error) {
      const wasClosed = error instanceof CapabilityError && error.code.startsWith("APPROVAL_");
      if (!wasClosed) throw error;
    }
  }

  async #carryOut(id: string): Promise<void> {
    const approval = await this.dependencies.runtime.approvals.get(id);
    if (!approval || approval.status === "pending") return;
    try {
      await (isToolCall(approval.capabilityId) ? this.#requests : this.#held).carryOut(approval);
    } finally {
      this.#close(approval);
    }
  }

  #close(approval: ApprovalRecord): void {
    this.#watched.get(approval.id)?.cancel();
    if (this.#watched.delete(approval.id)) this.#tell("approval.closed", approval);
  }

  #tell(type: "approval.requested" | "approval.closed", { id, actor }: ApprovalRecord): void {
    this.dependencies.events.add({ type, id, uuid: actor.id, path: actor.displayName ?? "" });
  }
}
