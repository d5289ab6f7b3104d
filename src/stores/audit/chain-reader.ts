// Walks one writer's chain, for verification and pruning. Others may append or prune meanwhile.
import { setImmediate } from "node:timers/promises";
import type { Database } from "../sql/database.js";
import type { AuditProblem, ChainLink } from "../types.js";
import { type AuditRow, COLUMN_LIST, hashOfRow, linkTo, seqOfLink } from "./rows.js";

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

export type Step = { link: ChainLink; at: number; problems: AuditProblem[] } | { gap: AuditProblem };

/** Each row up to the head and each gap, in order, a page at a time. */
export async function* walk(db: Database, { head, base }: Chain): AsyncGenerator<Step[], void> {
  const { writer } = head;
  let last = base;
  /** Whether the next row must link to `last`. It need not if that is already known to be wrong. */
  let isLastSound = true;

  async function gapBefore(seq: number): Promise<Step[]> {
    const [current] = await selectChains(db, "writer = $1", writer);
    const first = Math.max(last.seq, current?.base.seq ?? 0) + 1;
    isLastSound = false;
    return first < seq ? [{ gap: missing(writer, first, seq - 1) }] : [];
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
      yield await gapBefore(head.seq + 1);
      return;
    }
    const steps: Step[] = [];
    for (const row of rows) {
      const seq = Number(row.seq);
      if (seq > last.seq + 1) steps.push(...(await gapBefore(seq)));
      const problems = problemsOf(row, seq);
      last = { writer, seq, hash: row.hash };
      isLastSound = !problems.some((found) => found.seq === seq);
      steps.push({ link: last, at: Number(row.at), problems });
    }
    yield steps;
    await setImmediate();
  }
}
