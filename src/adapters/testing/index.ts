export { type ApprovalProbe, approvalProbe } from "./approval-probe.js";
export { testApprovalCoordinator } from "./coordinator-contract.js";
export { type CapturedAudit, capturedAudit, fakeActor, type TestClock, testClock } from "./fakes.js";
export { type AgentTestRuntime, type AgentTestRuntimeOptions, createAgentTestRuntime } from "./test-runtime.js";
