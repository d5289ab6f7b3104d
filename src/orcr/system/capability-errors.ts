import type { CapabilityError } from "../../core/index.js";
import { causesOf, invalidRequest, OrcrError } from "../contract/errors.js";
import { damageIn } from "../system/store/damage.js";
import type { Home } from "./home.js";
import type { Log } from "./log.js";
import type { Disk } from "./store/disk.js";

function describeIssues({ details, publicMessage }: CapabilityError): string {
  const { issues = [] } = (details ?? {}) as { issues?: { path?: string | unknown[]; message: string }[] };
  const lines = issues.map(({ path = [], message }) => [[path].flat().join("."), message].filter(Boolean).join(": "));
  return lines.length > 0 ? `${lines.join("; ")}.` : publicMessage;
}

/** The runtime's failure under orcr's own code. */
export function fromCapabilityError(
  { home, log, disk }: { home: Home; log: Log; disk: Disk },
  method: string,
  error: CapabilityError,
): OrcrError {
  const known = causesOf(error).find((cause) => cause instanceof OrcrError) ?? damageIn(home.records, error);
  if (known) return known;
  if (error.code === "INPUT_INVALID") return invalidRequest(describeIssues(error));
  if (error.code === "CAPABILITY_NOT_FOUND")
    return invalidRequest(`There is no method "${method}". See: orcr api schema`);
  if (["UNAUTHENTICATED", "FORBIDDEN", "POLICY_DENIED", "RATE_LIMITED"].includes(error.code)) {
    const { code: reason } = (error.details ?? {}) as { code?: string };
    return new OrcrError("forbidden", error.publicMessage, { reason });
  }
  log.error(`${method} failed as ${error.code}`, error.cause ?? error);
  return disk.fault ?? new OrcrError("server_error", `${method} failed (${error.code}). See: orcr server logs`);
}
