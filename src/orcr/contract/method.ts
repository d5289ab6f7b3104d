import type { z } from "zod";
import type { Risk, SideEffect } from "../../core/index.js";

/** A condition on a call from an agent, a loop run or a pool. The feature that it concerns supplies the check. */
export type AccessRule =
  /** It uses none of `raw`, `trust` and `args`. */
  | "noOwnerOptions"
  /** Its targets are agents that the caller started, directly or not. */
  | "descendants"
  /** It asks for no wider permissions than the caller has. */
  | "withinMode"
  /** Its `cwd` lies within the caller's folders. */
  | "withinFolders"
  /** It keeps to `limits.max_depth` and `limits.max_children`. */
  | "withinLimits"
  /** Its loops were made by the caller, or the caller runs inside them. */
  | "ownLoops"
  /** It waits until the owner approves it. */
  | "ownerApproves";

/** All that is true of a method besides its words and its schemas. */
export interface Traits {
  sideEffect: SideEffect;
  risk: Risk;
  /** Default: the runtime's own limit. */
  timeoutMs?: number;
  /** Who may call it besides the owner: any process, or agents and runs under these rules. Default: nobody. */
  access?: "anyone" | readonly AccessRule[];
  /** The rules under which a worker may call it for its pool. Default: it may not. */
  poolAccess?: readonly AccessRule[];
  /** A client sends it again after a lost connection: it only reads, or its key makes it happen once. */
  repeatable?: boolean;
  /** Its agent or approval may be on another machine, so a client looks in its pools too. */
  pooled?: boolean;
  /** It is a tool of `orcr mcp`. */
  forModels?: boolean;
  /** It starts or finds programs for the caller, so the client sends its environment. */
  needsEnv?: boolean;
  /** It would bury the changes in the audit trail, so only a refusal is kept there. */
  routine?: boolean;
  /** The SDK has no function of this name. */
  internal?: boolean;
}

export interface MethodSpec extends Traits {
  description: string;
  input: z.ZodObject;
  output: z.ZodObject;
  /** Makes it a stream: its answer also names a `subscription`, on which these follow. */
  event?: z.ZodType;
}

export type MethodSpecs = Record<string, MethodSpec>;

export const READS = { sideEffect: "read", risk: "low", repeatable: true, routine: true } as const;
export const WRITES = { sideEffect: "write", risk: "medium" } as const;
/** The time limit is long enough for any sensible grace period. */
export const DESTROYS = { sideEffect: "destructive", risk: "high", timeoutMs: 3_600_000 } as const;
/** For a method whose target is an agent, wherever that runs. */
export const ON_ONE_AGENT = { access: ["descendants"], poolAccess: ["descendants"], pooled: true } as const;
