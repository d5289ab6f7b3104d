// Run by a command that finds no plan for its sandbox, as while the server is away: before it, and with `inspect` after.
import { messageOf } from "../../contract/errors.js";
import { inspectGuards } from "./guards.js";
import { groundworkFor, writePlan } from "./plan.js";
import { loadPolicy } from "./policy.js";

const [dir = "", step] = process.argv.slice(2);
try {
  const policy = loadPolicy(dir);
  if (step === "inspect") inspectGuards(policy);
  else writePlan(policy, await groundworkFor(policy));
} catch (error) {
  const failure = step === "inspect" ? "inspected" : "prepared, so the command did not run";
  console.error(`orcr's sandbox could not be ${failure}: ${messageOf(error)}`);
  process.exitCode = 1;
}
