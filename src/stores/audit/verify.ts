import type { AuditData } from "../../core/index.js";
import { gapEvent, optionRules as is } from "../../core/internal.js";
import type { Database } from "../sql/database.js";
import type { AuditProblem, AuditVerification, ChainLink, VerifyOptions } from "../types.js";
import { type Chain, chainsAfter, missing, problem, unprunedWriters, walk } from "./chain-reader.js";
import type { GapNotes } from "./gap-note.js";

const MAX_PROBLEMS = 1000;

const linkRule = is.shape({ writer: is.integer(1), seq: is.integer(0), hash: is.text }, ["writer", "seq", "hash"]);
const optionsRule = is.shape({ heads: is.listOf(linkRule), onProgress: is.callback });

const ofWriter = (column: string) => `(SELECT ${column} FROM orpc_agent_writers WHERE writer = $1)`;
const rowsWhere = (...conditions: string[]) =>
  conditions
    .map(
      (condition) => `SELECT writer, seq FROM orpc_agent_audit WHERE ${condition} ORDER BY 1, 2 LIMIT ${MAX_PROBLEMS}`,
    )
    .map((select) => `SELECT * FROM (${select}) AS stray`)
    .join(" UNION ALL ");

// Rows that no chain accounts for. One statement sees a group and its writer's head together or not at all.
const PAST_EITHER_END = rowsWhere(
  `writer = $1 AND seq <= ${ofWriter("pruned_seq")}`,
  `writer = $1 AND seq > ${ofWriter("seq")}`,
);
const BETWEEN_WRITERS = rowsWhere("writer >= $1 AND writer < $2");
const OUTSIDE_WRITERS = rowsWhere("writer < 1", "writer > (SELECT coalesce(max(writer), 0) FROM orpc_agent_writers)");

const TOTALS = `SELECT (SELECT coalesce(sum(seq - pruned_seq), 0) FROM orpc_agent_writers) AS total,
  coalesce(sum(pruned_rows), 0) AS pruned, coalesce(max(last_writer), 0) AS last_pruned FROM orpc_agent_pruned_writers`;

export async function verifyAudit(db: Database, notes: GapNotes | undefined, options: VerifyOptions = {}) {
  is.assertValid("verifyAudit options", options, optionsRule);
  const [totals] = await db.read<Record<"total" | "pruned" | "last_pruned", number>>(TOTALS);
  const total = Number(totals?.total);
  const result: AuditVerification = {
    ok: true,
    problems: [],
    problemCount: 0,
    gaps: 0,
    dropped: 0,
    heads: [],
    rows: 0,
    pruned: Number(totals?.pruned),
  };
  const report = (found: AuditProblem) => {
    result.ok = false;
    if (result.problemCount++ < MAX_PROBLEMS) result.problems.push(found);
  };
  const keptByWriter = new Map<number, ChainLink[]>();
  for (const link of options.heads ?? [])
    keptByWriter.set(link.writer, [...(keptByWriter.get(link.writer) ?? []), link]);

  function reportGap({ events, from, to }: AuditData["audit.gap"], { writer, seq } = { writer: 0, seq: 0 }): void {
    const message = `${events === 1 ? "1 event" : `${events} events`} from ${from} to ${to} could not be stored.`;
    result.gaps++;
    result.dropped += events;
    report({ kind: "gap", writer, seq, events, message });
  }

  async function reportStrays(sql: string, ...params: number[]): Promise<void> {
    for (const { writer, seq } of await db.read<{ writer: number; seq: number }>(sql, params)) {
      report(problem("altered", writer, Number(seq), "lies outside its writer's chain"));
    }
  }

  async function verifyChain(chain: Chain, kept: readonly ChainLink[]): Promise<void> {
    const { head, base } = chain;
    const compareWithKept = ({ writer, seq, hash }: ChainLink) => {
      if (!kept.some((link) => link.seq === seq && link.hash !== hash)) return;
      report(
        problem("altered", writer, seq, "differs from the head that was kept, so it or an earlier row was rewritten"),
      );
    };
    compareWithKept(base);
    for await (const steps of walk(db, chain)) {
      for (const step of steps) {
        if ("missing" in step) report(step.missing);
        else {
          result.rows++;
          for (const found of step.problems) report(found);
          if (step.gap) reportGap(step.gap, step.link);
          if (step.problems.length === 0) compareWithKept(step.link);
        }
      }
      options.onProgress?.(result.rows, Math.max(total, result.rows));
    }
    const reached = Math.max(0, ...kept.map(({ seq }) => seq));
    if (reached > head.seq) report(missing(head.writer, head.seq + 1, reached));
    await reportStrays(PAST_EITHER_END, head.writer);
    result.heads.push(head);
    result.pruned += base.seq;
  }

  /** No chain was found for these writers, so each must have been pruned. */
  async function verifyAbsent(from: number, through: number): Promise<void> {
    if (from > through) return;
    for (const [first, last] of await unprunedWriters(db, from, through)) {
      const who = last > first ? `Writers ${first} to ${last} are` : `Writer ${first} is`;
      report({ kind: "missing", writer: first, seq: 1, message: `${who} missing.` });
    }
  }

  let expected = 1;
  for await (const chain of chainsAfter(db, 0)) {
    const { writer } = chain.head;
    await verifyAbsent(expected, writer - 1);
    if (writer > expected) await reportStrays(BETWEEN_WRITERS, expected, writer);
    expected = writer + 1;
    await verifyChain(chain, keptByWriter.get(writer) ?? []);
  }
  const lastPruned = Number(totals?.last_pruned);
  await verifyAbsent(expected, lastPruned);
  for (const [writer, kept] of keptByWriter) {
    const reached = Math.max(...kept.map(({ seq }) => seq));
    if (writer < expected || writer <= lastPruned || reached === 0) continue;
    if ((await unprunedWriters(db, writer, writer)).length > 0) report(missing(writer, 1, reached));
  }
  await reportStrays(OUTSIDE_WRITERS);
  for (const gap of notes?.list() ?? []) reportGap(gapEvent(gap).data);
  return result;
}
