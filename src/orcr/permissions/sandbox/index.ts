export { makeWayFor } from "./guards.js";
export type { AskHost } from "./network.js";
export { stopWatching } from "./new-settings.js";
export {
  type DeniedPath,
  filesOf,
  placesIn,
  type SandboxRequest,
  type SandboxRules,
  sandboxOfLaunch,
} from "./policy.js";
export { evidentFault, sandboxFault } from "./proof.js";
export { runInSandbox } from "./run.js";
export {
  amendSandbox,
  createSandbox,
  removeAbandonedSandboxes,
  removeSandbox,
  Sandbox,
  writableIn,
} from "./sandbox.js";
export { inSandbox } from "./scripts.js";
