// Spends an approval on one execution, and then keeps how that ended, or gives the approval back.
import { setTimeout } from "node:timers/promises";
import type { AgentContext } from "../capabilities/agent-procedure.js";
import { asCapabilityError, type Call } from "../runtime/call.js";
import type { Kernel } from "../runtime/kernel.js";
import { useStore } from "../runtime/waiting.js";
import { after } from "../values/kinds.js";
import { statusError, updateApproval, wakeWaiters } from "./changes.js";
import type { ApprovalProgress, ApprovalTransition, StoredApproval, StoredOutcome } from "./coordinator.js";
import { HOLD_MS, keepHold } from "./hold.js";
import { encodeOutput, failedWith } from "./outcome.js";
import { loadActor } from "./stored.js";
import { tell } from "./tell.js";
import { progressed, unchanged } from "./transitions.js";

/** The pauses before a write that ends a run is tried again. `flush` waits for these tries, and not for later ones. */
const RETRY_PAUSES_MS = [100, 1000, 4000];
/** How long past its timeout a run may take to store its outcome. */
const GRACE_MS = 2000;

/** What storing an outcome changes. With a hook to call, the request stays held until that has been done. */
export const progressAtEnd = ({ approvals, now }: Kernel, outcome: StoredOutcome): ApprovalProgress => ({
  outcome,
  isTold: approvals.onOutcome === undefined,
  failedTells: undefined,
  heldUntil: now().getTime() + HOLD_MS,
});

/** Makes a write that ends a run. The caller waits for the first try only, and never hears of a failure. */
async function persist(kernel: Kernel, id: string, what: string, soon: ApprovalTransition, late = soon): Promise<void> {
  const write = async (transition: ApprovalTransition) => {
    const change = await updateApproval(kernel, id, transition);
    if (!change?.changed) return;
    wakeWaiters(kernel, id);
    const { outcome, isTold } = change.approval.progress ?? {};
    if (outcome && !isTold) kernel.callbacks.start(what, () => tell(kernel, change.approval));
  };
  const retry = async (cause: unknown) => {
    for (const ms of RETRY_PAUSES_MS) {
      try {
        return await setTimeout(ms, soon).then(write);
      } catch {
        // The first failure is the one that is reported.
      }
    }
    kernel.owedWrites.add(() => write(late));
    kernel.background.report(`${what} yet, and will be once the store is back`, cause);
  };
  await write(soon).catch((cause) => kernel.callbacks.start(what, () => retry(cause)));
}

/** One execution's use of an approval. */
class Use {
  constructor(
    private readonly call: Call,
    private readonly approval: StoredApproval,
  ) {}

  readonly isUnsettled = ({ status, progress }: StoredApproval): boolean =>
    status === "consumed" &&
    progress?.use?.executionId === this.call.executionId &&
    (progress.outcome?.status ?? "unknown") === "unknown";

  async begin(): Promise<AgentContext["approval"]> {
    const { kernel, timeoutMs, executionId, request } = this.call;
    const { id, decisions } = this.approval;
    const now = kernel.now().getTime();
    const use = { executionId, automatic: request.automatic === true };
    const progress = { use, heldUntil: now + Math.min(timeoutMs + GRACE_MS, HOLD_MS) };
    let change: Awaited<ReturnType<Kernel["approvals"]["coordinator"]["consume"]>>;
    let consuming: Promise<unknown> | undefined;
    try {
      // Not bound to the signal: giving up half way would spend the approval on nothing.
      change = await useStore("approval", { timeoutMs }, () => {
        const written = kernel.approvals.coordinator.consume(id, now, progress);
        consuming = written;
        return written;
      });
    } catch (error) {
      // The store may have made the write, or may still make it.
      const giveBack = () => this.giveBack(error);
      consuming?.then(giveBack, giveBack);
      throw error;
    }
    const lastVote = decisions.at(-1);
    if (!change?.changed || !lastVote) throw statusError(change?.approval);
    return { id, approver: loadActor(lastVote.approver) };
  }

  giveBack(error: unknown): Promise<void> {
    const { kernel } = this.call;
    const { id, progress } = this.approval;
    const restore: ApprovalTransition = (stored) =>
      this.isUnsettled(stored)
        ? progressed({ ...stored, status: "approved", progress }, { announcement: stored.progress?.announcement })
        : unchanged(stored);
    const outcome = failedWith(asCapabilityError(error), false, kernel.now().getTime());
    // Whoever has heard that its outcome is unknown may have made the call again, so it must no longer run.
    const restoreOrEnd: ApprovalTransition = (stored) =>
      this.isUnsettled(stored) && stored.progress?.outcome
        ? progressed(stored, progressAtEnd(kernel, outcome))
        : restore(stored);
    return persist(kernel, id, "An approval that was not used could not be given back", restore, restoreOrEnd);
  }

  end(outcomeAt: (now: number) => StoredOutcome): Promise<void> {
    const { kernel } = this.call;
    const progress = progressAtEnd(kernel, outcomeAt(kernel.now().getTime()));
    return persist(kernel, this.approval.id, "The outcome of an approved call could not be stored", (stored) => {
      const isNews = this.isUnsettled(stored) && stored.progress?.outcome?.status !== progress.outcome?.status;
      return isNews ? progressed(stored, progress) : unchanged(stored);
    });
  }

  readonly complete = (given: unknown) =>
    after(encodeOutput(given), (output) => this.end((endedAt) => ({ status: "completed", output, endedAt })));
  readonly fail = (error: unknown) => this.end((now) => failedWith(asCapabilityError(error), true, now));

  async settleFailure(error: unknown): Promise<void> {
    const { call } = this;
    // Middleware may answer in the handler's place, and then an output that fails its check has still been made.
    if (!call.handlerStarted && asCapabilityError(error).stage !== "output") {
      // Keeps middleware that is still running from starting the handler after all.
      call.abandoned ??= Promise.resolve();
      return this.giveBack(error);
    }
    if (call.abandoned === undefined) return this.fail(error);
    await this.end((endedAt) => ({ status: "unknown", endedAt }));
    // A handler that gives up when told to may have done part of its work, so only a success is news.
    call.abandoned.then(this.complete, () => {});
  }
}

/** Runs a call under its approval, which is spent only if the handler starts. */
export async function useApproval(
  call: Call,
  approval: StoredApproval,
  run: (granted: AgentContext["approval"]) => unknown,
): Promise<unknown> {
  const use = new Use(call, approval);
  const granted = await use.begin();
  const isRunning = (stored: StoredApproval) => use.isUnsettled(stored) && !stored.progress?.outcome;
  const stopHolding = keepHold(call.kernel, approval.id, isRunning);
  try {
    const output = await run(granted);
    await use.complete(output);
    return output;
  } catch (error) {
    await use.settleFailure(error);
    throw error;
  } finally {
    stopHolding();
  }
}
