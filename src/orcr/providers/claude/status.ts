import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Progress } from "../driver.js";
import { parseRecord, textIn } from "../text.js";

const REMEMBERED_FILES = 1000;

interface ClaudeStatus {
  sessionId: string;
  startedAt: number;
  status: string;
}

/** By turn, since a conversation may be resumed in another process, which has a file of its own. */
const statusFiles = new Map<string, string>();

const statusIn = (file: string) => parseRecord<ClaudeStatus>(textIn(file));

function findStatusFile(folder: string, sessionId: string): string | undefined {
  const [latest] = (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(".json"))
    .map((name) => ({ file: join(folder, name), ...statusIn(join(folder, name)) }))
    .filter((status) => status.sessionId === sessionId)
    // A killed process leaves its file behind.
    .sort((a, b) => (b.startedAt ?? 0) - (a.startedAt ?? 0));
  return latest?.file;
}

/**
 * Claude Code keeps a status file for each process, beside the folder of its transcripts. The transcript cannot tell:
 * a turn that is cut short before the model's first word leaves no record there.
 */
export function isClaudeBusy({ transcript, sessionId, turn }: Progress): boolean | undefined {
  if (!transcript || !sessionId) return undefined;
  const key = `${sessionId} ${turn?.ids[0]}`;
  const file = statusFiles.get(key) ?? findStatusFile(join(transcript, "../../../sessions"), sessionId);
  if (!file) return undefined;
  if (statusFiles.size >= REMEMBERED_FILES) statusFiles.clear();
  statusFiles.set(key, file);
  return statusIn(file).status === "busy";
}
