import type {
  Actor,
  ApprovalRecord,
  CapabilityDescriptor,
  DiscoveryScope,
  MaybePromise,
  ToolNaming,
} from "../../core/index.js";
import { optionRules as is, scopeRule } from "../../core/internal.js";
import { PROFILES, type SchemaProfile } from "./forms/profiles.js";

export interface ToolApprovalOptions {
  /** A link for the approver, which the model passes on. */
  url?(record: ApprovalRecord): MaybePromise<string | URL | undefined>;
  /** Adds the tool `approvals_resume`, which runs the caller's own approved request or gives its outcome. @default false */
  resumeTool?: boolean | undefined;
}

/** What every tool adapter takes. */
export interface ToolSetOptions {
  /** Narrows the listing before any policy runs. It grants and denies nothing. @default every capability */
  scope?: DiscoveryScope | undefined;
  /** Narrows the listing afterwards. It grants and denies nothing. */
  filter?(capability: CapabilityDescriptor): boolean;
  /** @default the id, with "_" for "." */
  toolNaming?: ToolNaming | undefined;
  /** Writes input schemas in one provider's dialect, and maps the arguments back. @default JSON Schema 2020-12 */
  schemaProfile?: SchemaProfile | undefined;
  /** The most JSON that one result gives a model, files apart. @default 1 MiB */
  maxResultBytes?: number | undefined;
  approvals?: ToolApprovalOptions | undefined;
}

/** Who a tool call is made for. */
export interface ToolCaller<TContext = object> {
  /** From the application's authentication, never from a model. */
  actor: Actor;
  /** The application's oRPC context. */
  context: TContext;
  /** Ties the calls of one run or conversation together in events and spans. */
  correlationId?: string | undefined;
}

export interface ToolsOptions<TContext = object> extends ToolSetOptions, ToolCaller<TContext> {
  /** Cancels the listing and every call of these tools. */
  signal?: AbortSignal | undefined;
}

export const toolSetRules = {
  scope: scopeRule,
  filter: is.syncCallback,
  toolNaming: is.syncCallback,
  schemaProfile: is.oneOf(Object.keys(PROFILES)),
  maxResultBytes: is.integer(1),
  approvals: is.shape({ url: is.callback, resumeTool: is.boolean }),
};

/** The rule for an adapter in this process, with the options that only it has. */
export const toolsRuleWith = (own: Record<string, is.Rule>) =>
  is.shape(
    { ...toolSetRules, ...own, actor: is.object, context: is.object, correlationId: is.string, signal: is.abortSignal },
    ["actor", "context"],
  );

export const toolsOptionsRule = toolsRuleWith({});

const runtimeRule = is.satisfying(
  (value) => is.withMethods("invoke", "describe")(value, "").length === 0,
  "the result of createAgentRuntime(options)",
);

export function assertAdapterArguments(subject: string, runtime: unknown, options: unknown, rule: is.Rule): void {
  const problems = [...runtimeRule(runtime, "the runtime"), ...rule(options, "")];
  if (problems.length > 0) throw new is.ConfigurationError(subject, problems);
}
