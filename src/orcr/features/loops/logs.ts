// A loop's log: its runs' output and orcr's own notes, in the order of their times.
import { setTimeout as pause } from "node:timers/promises";

import { isoTime } from "../../contract/duration.js";
import { MAX_FRAME_BYTES } from "../../contract/protocol.js";
import type { LogBatch, LogCursor, LogLine } from "../../contract/schemas/loop.js";
import { isOpen, type RunRecord, runFolder } from "./record.js";
import type { LoopRepository } from "./repository.js";
import { readAfter, readLast } from "./run-log.js";
import type { LoopNote } from "./table.js";

export interface LogSubject {
  /** The loop's UUID. */
  loop: string;
  run?: string;
}

export const MAX_LOG_LINES = 50_000;
const MAX_LOG_BYTES = MAX_FRAME_BYTES / 2;
const BATCH_BYTES = 65_536;
const BATCH_NOTES = 100;
const FOLLOW_CHECK_MS = 100;

const fromNote = ({ at, run, text }: LoopNote): LogLine => ({ at, run, source: "orcr", text });
const byTime = (a: LogLine, b: LogLine) => (a.at < b.at ? -1 : Number(a.at > b.at));

/** The newest lines that fit in one answer. */
function fitting(lines: LogLine[], count: number): LogLine[] {
  let room = MAX_LOG_BYTES;
  const tooMany = (line: LogLine, index: number) => {
    room -= Buffer.byteLength(JSON.stringify(line));
    return room < 0 || lines.length - index > count;
  };
  return lines.slice(lines.findLastIndex(tooMany) + 1);
}

/** The last `count` lines, and the cursor from which to follow on. `cut` says that not all of them fit. */
export function readLog(repository: LoopRepository, subject: LogSubject, count: number) {
  const notes = repository.table.notes(subject, 0, "DESC", count + 1).reverse();
  const cursor: LogCursor = { note: notes.at(-1)?.id ?? 0, runs: {} };
  const runs = subject.run
    ? [repository.run(subject.run) ?? []].flat()
    : [...repository.openRuns(subject.loop), ...repository.table.endedRuns(subject.loop, count)];
  const output: LogLine[][] = [];
  let [found, room, cut] = [0, MAX_LOG_BYTES, false];
  let oldest = isoTime();
  for (const run of runs) {
    // The runs that are left ended earlier still.
    if (!isOpen(run) && (room <= 0 || found >= count) && isoTime(run.endedAt) < oldest) break;
    const last = readLast(runFolder(repository.home, run), run.id, count, MAX_LOG_BYTES);
    if (isOpen(run)) cursor.runs[run.id] = last.place;
    output.unshift(last.lines);
    found += last.lines.length;
    for (const { text } of last.lines) room -= text.length;
    cut ||= last.cut;
    const first = last.lines[0]?.at ?? oldest;
    if (first < oldest) oldest = first;
  }
  const all = [...output.flat(), ...notes.map(fromNote)].sort(byTime);
  const lines = fitting(all, count);
  return { lines, cursor, cut: cut || lines.length < Math.min(count, all.length) };
}

function hasEnded(repository: LoopRepository, { loop, run }: LogSubject): boolean {
  const open = repository.openRuns(loop);
  return run ? !open.some(({ id }) => id === run) : open.length === 0 && repository.loop(loop).status === "ended";
}

/** What follows `cursor`, which it moves on. A run's first note starts the reading of its output. */
function readOn(repository: LoopRepository, subject: LogSubject, cursor: LogCursor): LogLine[] {
  const lines: LogLine[] = [];
  const unfinished = new Set<string | null>();
  for (const [id, from] of Object.entries(cursor.runs)) {
    const run: RunRecord | undefined = repository.run(id);
    const read =
      run?.loop === subject.loop ? readAfter(runFolder(repository.home, run), id, from, BATCH_BYTES) : undefined;
    if (read && run && (isOpen(run) || read.lines.length > 0)) cursor.runs[id] = read.place;
    else if (!repository.table.notes({ ...subject, run: id }, cursor.note, "ASC", 1)[0]) delete cursor.runs[id];
    if (read?.lines.length) unfinished.add(id);
    lines.push(...(read?.lines ?? []));
  }
  for (const note of repository.table.notes(subject, cursor.note, "ASC", BATCH_NOTES)) {
    // The note that a run has ended comes after the last of its output.
    if (unfinished.has(note.run)) break;
    lines.push(fromNote(note));
    cursor.note = note.id;
    if (note.run === null || note.run in cursor.runs) continue;
    cursor.runs[note.run] = [0, 0];
    unfinished.add(note.run);
  }
  return lines.sort(byTime);
}

/** Every line after `cursor`, once each. A slow reader costs only its place in the files. */
export async function* followLog(
  repository: LoopRepository,
  subject: LogSubject,
  cursor: LogCursor,
  signal: AbortSignal,
): AsyncGenerator<LogBatch> {
  for (let done = false; !done; ) {
    const lines = readOn(repository, subject, cursor);
    done = lines.length === 0 && hasEnded(repository, subject);
    if (lines.length > 0 || done) yield { lines, cursor, done };
    await pause(lines.length > 0 ? 0 : FOLLOW_CHECK_MS, undefined, { signal });
  }
}
