import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { State } from "../session/state.js";
import { parseRecord } from "../text.js";

interface Status {
  sessionId: string;
  startedAt: number;
  status: string;
}

/**
 * Claude Code keeps a status file for each process, beside the folder of its transcripts. The transcript cannot tell:
 * a turn that is cut short before the model's first word leaves no record there.
 */
export function isClaudeBusy({ transcript, sessionId }: State): boolean {
  if (!transcript) return false;
  const folder = join(transcript, "../../../sessions");
  try {
    const [latest] = readdirSync(folder)
      .filter((name) => name.endsWith(".json"))
      .map((name) => parseRecord<Status>(readFileSync(join(folder, name), "utf8")))
      .filter((status) => status.sessionId === sessionId)
      // A killed process leaves its file behind, and its conversation may have been resumed since.
      .sort((a, b) => (b.startedAt ?? 0) - (a.startedAt ?? 0));
    return latest?.status === "busy";
  } catch {
    // The files are Claude Code's own, and come and go. Without them the screen decides.
    return false;
  }
}
