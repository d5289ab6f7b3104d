import type { Database } from "../sql/database.js";
import type { AuditProblem, ChainLink } from "../types.js";
import { type Chain, chainsAfter, type Step, walk } from "./chain-reader.js";
import { auditRoutines } from "./routines.js";

const problemsOf = (step: Step) => ("missing" in step ? [step.missing] : step.problems);

/** Removes the start of each chain. Rows are verified first, so that pruning cannot erase the signs of tampering. */
export async function pruneAudit(db: Database, before: number, force: boolean) {
  const routines = auditRoutines(db.dialect);
  const result = { auditRows: 0, writers: 0, problems: [] as AuditProblem[] };

  async function removeThrough(link: ChainLink | undefined): Promise<void> {
    if (link) result.auditRows += (await db.write(routines.prune, [link.writer, link.seq, link.hash])).length;
  }

  async function pruneChain(chain: Chain): Promise<void> {
    let candidate: ChainLink | undefined;
    for await (const steps of walk(db, chain)) {
      // A row is known to be sound only once the next has been seen to link to it.
      let sound: ChainLink | undefined;
      for (const step of steps) {
        const problems = force ? [] : problemsOf(step);
        if (!problems.some(({ seq }) => seq === candidate?.seq)) sound = candidate;
        if (problems.length > 0 || ("at" in step && step.at >= before)) {
          result.problems.push(...problems);
          return removeThrough(sound);
        }
        if ("link" in step) candidate = step.link;
      }
      await removeThrough(sound);
    }
    if (chain.head.seq > chain.base.seq) await removeThrough(chain.head);
    // If its process is still alive, that begins a new chain with its next event.
    const [writer] = await db.write<{ removed: number }>(routines.pruneWriter, [chain.head.writer]);
    result.writers += Number(writer?.removed);
  }

  for await (const chain of chainsAfter(db, 0)) await pruneChain(chain);
  return result;
}
