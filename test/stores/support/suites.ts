import { describe } from "vitest";
import { approvalsSuite } from "./approvals-suite.js";
import { auditSuite } from "./audit-suite.js";
import { limitsSuite } from "./limits-suite.js";
import { processesSuite } from "./processes-suite.js";
import { runnersSuite } from "./runners-suite.js";
import { verifySuite } from "./verify-suite.js";

/** What every kind of store must do. `newTarget` gives the file or URL of a database that holds nothing yet. */
export function storeSuites(newTarget) {
  describe("approvals", () => approvalsSuite(newTarget));
  describe("limits", () => limitsSuite(newTarget));
  describe("audit", () => auditSuite(newTarget));
  describe("verification", () => verifySuite(newTarget));
  describe("processes", () => processesSuite(newTarget));
  describe("runners", () => runnersSuite(newTarget));
}
