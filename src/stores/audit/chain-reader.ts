// Walks one writer's chain, for verification and pruning. Others may append or prune meanwhile.
import { setImmediate } from "node:timers/promises";
import type { AuditData } from "../../core/index.js";
import type { Database } from "../sql/database.js";
import type { AuditProblem, ChainLink } from "../types.js";
import { type AuditRow, COLUMN_LIST, decodeRow, hashOfRow, linkTo, seqOfLink } from "./rows.js";

const PAGE = 1000;

export interface Chain {
  head: ChainLink;
  /** The last row that was pruned, or row 0. */
  base: ChainLink;
}

export function problem(kind: AuditProblem["kind"], writer: number, seq: number, why: string): AuditProblem {
  return { kind, writer, seq, message: `Row ${seq} of writer ${writer} ${why}.` };
}

export function missing(writer: number, seq: number, throughSeq: number): AuditProblem {
  if (seq === throughSeq) return problem("missing", writer, seq, "is missing");
  const message = `Rows ${seq} to ${throughSeq} of writer ${writer} are missing.`;
  return { kind: "missing", writer, seq, throughSeq, message };
}

/** The chains after a writer, in order. */
export async function* chainsAfter(db: Database, writer: number): AsyncGenerator<Chain, void> {
  for (let after = writer; ; ) {
    const chains = await selectChains(db, `writer > $1 ORDER BY writer LIMIT ${PAGE}`, after);
    yield* chains;
    if (chains.length < PAGE) return;
    after = (chains.at(-1) as Chain).head.writer;
  }
}

async function selectChains(db: Database, condition: string, writer: number): Promise<Chain[]> {
  type Row = Record<"writer" | "seq" | "pruned_seq", number> & Record<"hash" | "pruned_hash", string>;
  const rows = await db.read<Row>(`SELECT * FROM orpc_agent_writers WHERE ${condition}`, [writer]);
  return rows.map((row) => ({
    head: { writer: row.writer, seq: Number(row.seq), hash: row.hash },
    base: { writer: row.writer, seq: Number(row.pruned_seq), hash: row.pruned_hash },
  }));
}

/** The runs of writers from `first` to `last` that were not pruned. */
export async function unprunedWriters(db: Database, first: number, last: number): Promise<[number, number][]> {
  const pruned = await db.read<{ first_writer: number; last_writer: number }>(
    "SELECT * FROM orpc_agent_pruned_writers WHERE last_writer >= $1 AND first_writer <= $2 ORDER BY first_writer",
    [first, last],
  );
  const starts = [first, ...pruned.map((run) => run.last_writer + 1)];
  return starts
    .map((start, index): [number, number] => [start, (pruned[index]?.first_writer ?? last + 1) - 1])
    .filter(([start, end]) => start <= end);
}

/** A row, or a run of missing rows. `gap` is what a sound `audit.gap` row says. */
export type Step =
  | { link: ChainLink; at: number; problems: AuditProblem[]; gap: AuditData["audit.gap"] | undefined }
  | { missing: AuditProblem };

/** Each row up to the head and each run of missing rows, in order, a page at a time. */
export async function* walk(db: Database, { head, base }: Chain): AsyncGenerator<Step[], void> {
  const { writer } = head;
  let last = base;
  /** Whether the next row must link to `last`. It need not if that is already known to be wrong. */
  let isLastSound = true;

  async function missingBefore(seq: number): Promise<Step[]> {
    const [current] = await selectChains(db, "writer = $1", writer);
    isLastSound = false;
    if (!current && (await unprunedWriters(db, writer, writer)).length === 0) return [];
    const first = Math.max(last.seq, current?.base.seq ?? 0) + 1;
    return first < seq ? [{ missing: missing(writer, first, seq - 1) }] : [];
  }

  function problemsOf(row: AuditRow, seq: number): AuditProblem[] {
    if (hashOfRow(row) !== row.hash) return [problem("altered", writer, seq, "does not match its hash")];
    const writtenAs = seqOfLink(row.previous) + 1;
    if (writtenAs !== seq) return [problem("reordered", writer, seq, `was written as row ${writtenAs}`)];
    const problems: AuditProblem[] = [];
    if (isLastSound && row.previous !== linkTo(last)) {
      problems.push(problem("altered", writer, last.seq, "is not the row that the next was written after"));
    }
    if (seq === head.seq && row.hash !== head.hash) {
      problems.push(problem("altered", writer, seq, "is not the row that its writer last stored"));
    }
    return problems;
  }

  while (last.seq < head.seq) {
    const rows = await db.read<AuditRow>(
      `SELECT ${COLUMN_LIST} FROM orpc_agent_audit WHERE writer = $1 AND seq > $2 AND seq <= $3
      ORDER BY seq LIMIT ${PAGE}`,
      [writer, last.seq, head.seq],
    );
    if (rows.length === 0) {
      yield await missingBefore(head.seq + 1);
      return;
    }
    const steps: Step[] = [];
    for (const row of rows) {
      const seq = Number(row.seq);
      if (seq > last.seq + 1) steps.push(...(await missingBefore(seq)));
      const problems = problemsOf(row, seq);
      last = { writer, seq, hash: row.hash };
      isLastSound = !problems.some((found) => found.seq === seq);
      const gap = isLastSound && row.type === "audit.gap" ? (decodeRow(row).data as AuditData["audit.gap"]) : undefined;
      steps.push({ link: last, at: Number(row.at), problems, gap });
    }
    yield steps;
    await setImmediate();
  }
}
