// Run by a command that finds no plan for its sandbox, as while the server is away.
import { messageOf } from "../../contract/errors.js";
import { groundworkFor, writePlan } from "./plan.js";
import { loadPolicy } from "./policy.js";

try {
  const policy = loadPolicy(process.argv[2] ?? "");
  writePlan(policy, await groundworkFor(policy));
} catch (error) {
  console.error(`orcr's sandbox could not be prepared, so the command did not run: ${messageOf(error)}`);
  process.exitCode = 1;
}
