import { optionRules as is } from "../../core/index.js";
import type { Database } from "../sql/database.js";
import type { AuditProblem, AuditVerification, ChainLink, VerifyOptions } from "../types.js";
import { type Chain, chainsAfter, missing, problem, walk } from "./chain-reader.js";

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

const TOTAL = "SELECT coalesce(sum(seq - pruned_seq), 0) AS total FROM orpc_agent_writers";

export async function verifyAudit(db: Database, options: VerifyOptions = {}): Promise<AuditVerification> {
  is.assertValid("verifyAudit options", options, optionsRule);
  const result: AuditVerification = { ok: true, problems: [], problemCount: 0, heads: [], rows: 0, pruned: 0 };
  const report = (found: AuditProblem) => {
    result.ok = false;
    if (result.problemCount++ < MAX_PROBLEMS) result.problems.push(found);
  };
  const keptByWriter = new Map<number, ChainLink[]>();
  for (const link of options.heads ?? [])
    keptByWriter.set(link.writer, [...(keptByWriter.get(link.writer) ?? []), link]);
  const total = Number((await db.read<{ total: number }>(TOTAL))[0]?.total);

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
        if ("gap" in step) report(step.gap);
        else {
          result.rows++;
          for (const found of step.problems) report(found);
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

  let expected = 1;
  for await (const chain of chainsAfter(db, 0)) {
    const { writer } = chain.head;
    if (writer > expected) {
      const who = writer - 1 > expected ? `Writers ${expected} to ${writer - 1} are` : `Writer ${expected} is`;
      report({ kind: "missing", writer: expected, seq: 1, message: `${who} missing.` });
      await reportStrays(BETWEEN_WRITERS, expected, writer);
    }
    expected = writer + 1;
    await verifyChain(chain, keptByWriter.get(writer) ?? []);
  }
  for (const [writer, kept] of keptByWriter) {
    const reached = Math.max(...kept.map(({ seq }) => seq));
    if (writer >= expected && reached > 0) report(missing(writer, 1, reached));
  }
  await reportStrays(OUTSIDE_WRITERS);
  return result;
}
