// What a client's user is asked about a call that waits: to confirm it, or to open the approver's link.
import type { ClientCapabilities, ElicitRequestParams } from "@modelcontextprotocol/server";
import type { ApprovalRecord } from "../../core/index.js";
import { toJson } from "../tools/json.js";

/** A longer input is not put in a form, since nobody could read it there. It is never cut short. */
const MAX_SHOWN_BYTES = 20_000;
const INVISIBLE = /[\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u007f-\u009f]/gu;

export const takesLinks = (client: ClientCapabilities | undefined) => client?.elicitation?.url !== undefined;

/** A client that names no mode takes forms. */
export const takesForms = (client: ClientCapabilities | undefined) =>
  client?.elicitation !== undefined && (Object(client.elicitation).form !== undefined || !takesLinks(client));

/** As JSON, a model's text cannot pass for a line of the question, or hide anything. */
const quoted = (value: unknown) =>
  JSON.stringify(value, undefined, 2).replace(INVISIBLE, (character) =>
    character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );

export async function confirmationForm(record: ApprovalRecord): Promise<ElicitRequestParams | undefined> {
  let input: unknown;
  try {
    input = await toJson(record.input, { bytes: MAX_SHOWN_BYTES, fileBytes: 0 });
  } catch {
    return undefined;
  }
  const lines = [
    `Run ${record.capabilityId}${record.input === undefined ? "?" : ` with this input?\n${quoted(input)}`}`,
    ...record.reasons.map((reason) => `Reason: ${quoted(reason)}`),
    ...(record.minApprovers > 0 ? ["Someone else must approve it too."] : []),
  ];
  return {
    mode: "form",
    message: lines.join("\n"),
    // Some clients accept a form with no fields without showing it to anyone.
    requestedSchema: {
      type: "object",
      properties: { confirm: { type: "boolean", title: "Yes, run it" } },
      required: ["confirm"],
    },
  };
}

/** What the user said. Closing the form says nothing. */
export function verdictIn({ action, content }: { action?: string; content?: Record<string, unknown> | undefined }) {
  if (action === "decline" || (action === "accept" && content?.confirm === false)) return "rejected";
  return action === "accept" && content?.confirm === true ? "approved" : undefined;
}
