import {
  type Actor,
  type ApprovalCoordinator,
  type ApprovalDecision,
  type ApprovalDesk,
  type ApprovalRecord,
  createInMemoryApprovalCoordinator,
} from "../../core/index.js";
import { fakeActor } from "./fakes.js";

export const testApprover = (number = 1): Actor =>
  fakeActor({ id: number === 1 ? "test-approver" : `test-approver-${number}` });

/** An in-memory coordinator with shortcuts for a test. Its votes pass the runtime's real checks. */
export interface ApprovalProbe extends ApprovalCoordinator {
  pending(): Promise<ApprovalRecord[]>;
  approve(id: string, approver?: Actor, comment?: string): Promise<ApprovalRecord>;
  reject(id: string, approver?: Actor, comment?: string): Promise<ApprovalRecord>;
  /** Names the runtime that the shortcuts act through. `createAgentTestRuntime` does this itself. */
  attach(runtime: { approvals: ApprovalDesk }): void;
}

export function approvalProbe(): ApprovalProbe {
  let attached: ApprovalDesk | undefined;
  const desk = () => {
    if (!attached) throw new Error("Pass the probe to createAgentTestRuntime, or call probe.attach(runtime).");
    return attached;
  };
  const voting =
    (status: ApprovalDecision["status"]) =>
    async (id: string, approver = testApprover(), comment?: string) =>
      desk().decide(id, { status, approver, comment });
  return {
    ...createInMemoryApprovalCoordinator(),
    pending: async () => desk().list({ status: "pending" }),
    approve: voting("approved"),
    reject: voting("rejected"),
    attach(runtime) {
      attached = runtime.approvals;
    },
  };
}
