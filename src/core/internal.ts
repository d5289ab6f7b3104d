// What the package's other layers share with the core. No entry point exports it, so it may change freely.
export { readActor } from "./actor.js";
export { resultOfOutcome } from "./approvals/outcome.js";
export { MAX_ANSWER_ID_LENGTH, MAX_COMMENT_LENGTH } from "./approvals/vote.js";
export { type AuditGap, gapEvent, gapOf, joinGaps } from "./audit/gap.js";
export { isRepeatable, isWrite, oauthScopesRule } from "./capabilities/meta.js";
export { middlewareCount } from "./capabilities/orpc.js";
export { overrideHandlers } from "./capabilities/registry.js";
export { toolNameOf, toolNameProblems } from "./capabilities/tool-names.js";
export { nearestName } from "./config/nearest.js";
export * as optionRules from "./config/rules.js";
export { MAY_HAVE_RUN } from "./errors.js";
export { ceilingOf } from "./limits/store.js";
export { flattenPolicies } from "./policies/policy.js";
export { scopeRule } from "./runtime/call-options.js";
export { RefusedInput } from "./runtime/input.js";
export { DEFAULTS as RUNTIME_DEFAULTS } from "./runtime/options.js";
export { untyped } from "./runtime/runtime.js";
export {
  declaredJsonSchema,
  inputJsonSchema,
  NATIVE_KEYWORD,
  type NativeType,
  outputJsonSchema,
  PREPROCESSED_KEYWORD,
  resolveRef,
  schemasIn,
  TOLERATED_KEYWORD,
} from "./schemas/json-schema.js";
export { unref } from "./timers.js";
export { clip } from "./values/clip.js";
export { bytesOf, hasOwnJson } from "./values/kinds.js";
export { MEDIA_TYPE, typeOfBytes, typeOfFile } from "./values/media-types.js";
export { sameValue } from "./values/same.js";
