import * as is from "../config/rules.js";

/** Who is asked: the person that the call is for, or someone else. */
export const APPROVAL_PARTIES = ["requester", "approver"] as const;
export type ApprovalParty = (typeof APPROVAL_PARTIES)[number];

export interface ApprovalDemandOptions {
  /** Why approval is needed, in words for the approver. */
  readonly reason: string;
  /** @default "approver" */
  readonly by?: ApprovalParty | undefined;
  readonly approvalType?: string;
  readonly expiresInMs?: number;
  readonly minApprovers?: number;
}

export interface DenyDecision {
  readonly type: "deny";
  readonly code?: string;
  readonly message?: string;
}

export type ApprovalDemandDecision = ApprovalDemandOptions & { readonly type: "require-approval" };
export type PolicyDecision =
  | { readonly type: "allow"; readonly code?: string }
  | { readonly type: "hide" }
  | DenyDecision
  | ApprovalDemandDecision;

export const ALLOW: PolicyDecision = Object.freeze({ type: "allow" });
const HIDE: PolicyDecision = Object.freeze({ type: "hide" });

/** Lets the call go on. Audit records the code, which can say on what ground. */
export const allow = (code?: string): PolicyDecision =>
  // Not a test for `undefined`: `allow` may itself be given as a policy, and so be passed the request.
  typeof code === "string" ? { type: "allow", code } : ALLOW;
/** Refuses the call as if the capability did not exist. */
export const hide = (): PolicyDecision => HIDE;
/** Refuses the call. A model sees both arguments; audit records only the code. */
export const deny = (code?: string, message?: string): PolicyDecision => ({ type: "deny", code, message });
export const requireApproval = (options: ApprovalDemandOptions): PolicyDecision => ({
  ...options,
  type: "require-approval",
});

const bare = is.shape({ type: is.anything });
const RULES = new Map<unknown, is.Rule>([
  ["allow", is.shape({ type: is.anything, code: is.string })],
  ["hide", bare],
  ["deny", is.shape({ type: is.anything, code: is.string, message: is.string })],
  [
    "require-approval",
    is.shape(
      {
        type: is.anything,
        reason: is.text,
        by: is.oneOf(APPROVAL_PARTIES),
        approvalType: is.text,
        expiresInMs: is.period,
        minApprovers: is.integer(1),
      },
      ["reason"],
    ),
  ],
]);
const notADecision = is.satisfying(() => false, "allow(), deny(), hide() or requireApproval()");

export function assertDecision(value: unknown): asserts value is PolicyDecision {
  if (value === ALLOW || value === HIDE) return;
  is.assertValid("policy decision", value, (is.isRecord(value) && RULES.get(value.type)) || notADecision);
}

const STRENGTH = { allow: 0, "require-approval": 1, deny: 2, failed: 3, hide: 4 } as const;

/** A decision, or the lack of one from a policy that threw or stalled. */
export type Stance = PolicyDecision | { readonly type: "failed"; readonly cause: unknown };

/** The stance that prevails; between equals, the earlier. */
export const stronger = <T extends Stance>(earlier: T, later: T): T =>
  STRENGTH[later.type] > STRENGTH[earlier.type] ? later : earlier;
