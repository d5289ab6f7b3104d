// What leaves the application about a request. The actor's attributes never do.
import type { Actor, ApprovalRecord } from "../../core/index.js";
import { type JsonValue, toJson } from "../tools/json.js";

/** Standard Webhooks asks for payloads under 20 KB. */
const MAX_INPUT_BYTES = 16_000;

type Shared = "id" | "capabilityId" | "status" | "reasons" | "types" | "risk" | "sideEffect" | "minApprovers";

export interface ApprovalNotice extends Pick<ApprovalRecord, Shared | "surface" | "correlationId"> {
  actor: Omit<Actor, "attributes">;
  /** After `redact.approvalInput`, as JSON. */
  input?: JsonValue;
  /** Set if the input is too large to send. */
  inputOmitted?: true;
  requestedAt: string;
  expiresAt: string;
  /** The request's page in the console. */
  url?: string | undefined;
}

export interface NotifierOptions {
  /** Where to post. */
  url: string;
  /** Where the console is mounted, such as `https://shop.example/console`. @default no link */
  consoleUrl?: string | undefined;
}

async function inputOf({ input }: ApprovalRecord): Promise<Pick<ApprovalNotice, "input" | "inputOmitted">> {
  if (input === undefined) return {};
  try {
    return { input: await toJson(input, { bytes: MAX_INPUT_BYTES, fileBytes: 0 }) };
  } catch {
    // The approver must hear of the request all the same, and can read the input in the console.
    return { inputOmitted: true };
  }
}

function linkTo(id: string, consoleUrl: string): string {
  const url = new URL(consoleUrl);
  url.pathname = `${url.pathname.replace(/\/$/, "")}/approvals/${encodeURIComponent(id)}`;
  return url.href;
}

export async function noticeOf(record: ApprovalRecord, consoleUrl: string | undefined): Promise<ApprovalNotice> {
  const { id, capabilityId, status, surface, reasons, types, risk, sideEffect, minApprovers, correlationId } = record;
  const { attributes: _, ...actor } = record.actor;
  return {
    id,
    capabilityId,
    status,
    surface,
    actor,
    ...(await inputOf(record)),
    reasons,
    types,
    risk,
    sideEffect,
    minApprovers,
    correlationId,
    requestedAt: record.requestedAt.toISOString(),
    expiresAt: record.expiresAt.toISOString(),
    url: consoleUrl && linkTo(id, consoleUrl),
  };
}
