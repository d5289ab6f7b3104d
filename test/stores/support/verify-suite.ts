import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { collect, eventAt, writeEvents } from "./app.mjs";
import { countRows, open, runSql } from "./harness.js";

const update = (change, seq) => `UPDATE orpc_agent_audit SET ${change} WHERE writer = 1 AND seq = ${seq}`;
const remove = (condition) => `DELETE FROM orpc_agent_audit WHERE writer = 1 AND ${condition}`;
const named = ({ problems }) =>
  problems.map(({ kind, writer, seq, throughSeq }) => `${kind} ${writer}:${seq}${throughSeq ? `-${throughSeq}` : ""}`);

export function verifySuite(newTarget) {
  /** Two writers of ten rows each. */
  async function filled() {
    const target = await newTarget();
    const store = await open(target);
    await writeEvents(store, 10);
    await writeEvents(await open(target), 10);
    return { target, store };
  }

  /** Changes a row and gives it the hash that the docs describe. */
  async function forge(target, seq) {
    const columns = `at, type, surface, actor_id, actor_kind, capability_id, execution_id, correlation_id, input_hash,
      approval_id, data, verbatim, writer, previous`;
    const select = `SELECT ${columns} FROM orpc_agent_audit WHERE writer = 1 AND seq = ${seq}`;
    const [row] = await runSql(target, update("actor_id = 'other'", seq), select);
    const hash = createHash("sha256").update(JSON.stringify(Object.values({ ...row, at: Number(row.at) })));
    const digest = hash.digest("base64url");
    await runSql(target, update(`hash = '${digest}'`, seq));
    return digest;
  }

  test("a change to any column of a row is named, and the trail still lists", async () => {
    const { target, store } = await filled();
    const [row] = await runSql(target, "SELECT * FROM orpc_agent_audit WHERE writer = 1 AND seq = 4");
    for (const column of Object.keys(row).filter((name) => name !== "seq" && name !== "writer")) {
      await runSql(target, update(`${column} = '${column === "at" ? 7 : "{7"}'`, 4));
      expect(named(await store.verifyAudit()), column).toEqual(["altered 1:4"]);
      expect(await collect(store.exportAudit())).toHaveLength(20);
      await runSql(target, update(`${column} = ${row[column] === null ? "NULL" : `'${row[column]}'`}`, 4));
    }
    expect(await store.verifyAudit()).toMatchObject({ ok: true, rows: 20, heads: [{ seq: 10 }, { seq: 10 }] });
  });

  test.each([
    ["the first row removed", [remove("seq = 1")], ["missing 1:1"]],
    ["a run removed", [remove("seq IN (4, 5, 6)")], ["missing 1:4-6"]],
    ["the tail removed", [remove("seq > 8")], ["missing 1:9-10"]],
    ["a row removed and the next altered", [remove("seq = 4"), update("at = 1", 5)], ["missing 1:4", "altered 1:5"]],
    [
      "two rows swapped",
      [update("seq = 99", 3), update("seq = 3", 7), update("seq = 7", 99)],
      ["reordered 1:3", "reordered 1:7"],
    ],
    ["a row moved before the start", [update("seq = 0", 5)], ["missing 1:5", "altered 1:0"]],
    ["a row moved past the end", [update("seq = 11", 5)], ["missing 1:5", "altered 1:11"]],
    ["a row moved to no writer", [update("writer = 9", 5)], ["missing 1:5", "altered 9:5"]],
    ["a whole writer removed", [remove("true"), "DELETE FROM orpc_agent_writers WHERE writer = 1"], ["missing 1:1"]],
  ])("%s is named", async (_, statements, expected) => {
    const { target, store } = await filled();
    await runSql(target, ...statements);
    const result = await store.verifyAudit();
    expect(named(result)).toEqual(expected);
    expect(result.ok).toBe(false);
  });

  test("a row with its hash made anew is named by the row after it, or by the kept heads", async () => {
    const { target, store } = await filled();
    const { heads } = await store.verifyAudit();
    await runSql(target, `UPDATE orpc_agent_writers SET hash = '${await forge(target, 10)}' WHERE writer = 1`);
    expect((await store.verifyAudit()).ok).toBe(true);
    expect(named(await store.verifyAudit({ heads }))).toEqual(["altered 1:10"]);
    await forge(target, 5);
    expect(named(await store.verifyAudit())).toEqual(["altered 1:5"]);
  });

  test("kept heads catch a tail and a last writer that were cut off cleanly, and the store writes on", async () => {
    const { target, store } = await filled();
    const { heads } = await store.verifyAudit();
    await runSql(
      target,
      "DELETE FROM orpc_agent_audit WHERE writer = 2 OR seq > 7",
      "DELETE FROM orpc_agent_writers WHERE writer = 2",
      "UPDATE orpc_agent_writers SET seq = 7, hash = (SELECT hash FROM orpc_agent_audit WHERE seq = 7)",
    );
    expect(named(await store.verifyAudit({ heads }))).toEqual(["missing 1:8-10", "missing 2:1-10"]);
    await store.audit(eventAt(50));
    expect(await store.verifyAudit()).toMatchObject({ ok: true, rows: 8 });
  });

  test("what is left after pruning verifies, against older heads too, and tampering is still named", async () => {
    const { target, store } = await filled();
    const { heads } = await store.verifyAudit();
    await writeEvents(store, 2490, 10);
    expect(await store.prune({ before: eventAt(2000).timestamp })).toMatchObject({ auditRows: 2010, problems: [] });
    await store.audit(eventAt(2500));
    expect(await store.verifyAudit({ heads })).toMatchObject({ ok: true, rows: 501, pruned: 2010 });
    await runSql(target, remove("seq = 2001"));
    expect(named(await store.verifyAudit())).toEqual(["missing 1:2001"]);
  });

  test("writers with no rows left are pruned, one that is alive goes on, and a removed one is still missed", async () => {
    const target = await newTarget();
    const stores = [];
    for (const first of [0, 100, 0, 0, 100, 0, 0]) {
      stores.push(await open(target));
      await writeEvents(stores.at(-1), 2, first);
    }
    const [store] = stores;
    const { heads } = await store.verifyAudit();
    expect(await store.prune({ before: eventAt(50).timestamp })).toMatchObject({ auditRows: 10, writers: 5 });
    expect([await countRows(target, "writers"), await countRows(target, "pruned_writers")]).toEqual([2, 3]);
    expect(await store.verifyAudit({ heads })).toMatchObject({ ok: true, rows: 4, pruned: 10 });

    const removeFifth = ["audit", "writers"].map((table) => `DELETE FROM orpc_agent_${table} WHERE writer = 5`);
    await runSql(target, ...removeFifth);
    expect(named(await store.verifyAudit())).toEqual(["missing 5:1"]);
    await store.prune({ before: eventAt(200).timestamp });
    await store.audit(eventAt(300));
    expect(await store.verifyAudit()).toMatchObject({ problems: [{ writer: 5 }], heads: [{ writer: 8 }], pruned: 12 });
  });

  test("pruning stops at a row that was tampered with, unless it is forced", async () => {
    const { target, store } = await filled();
    await runSql(target, update("at = 0", 6));
    const before = eventAt(100).timestamp;
    expect(named(await store.prune({ before }))).toEqual(["altered 1:6"]);
    expect(await store.verifyAudit()).toMatchObject({ problems: [{ seq: 6 }], rows: 5 });
    await store.prune({ before, force: true });
    expect(await store.verifyAudit()).toMatchObject({ ok: true, rows: 0 });
    expect(await countRows(target, "audit")).toBe(0);
  });

  test("verification raises no false alarm while others write and prune", async () => {
    const { target, store } = await filled();
    const other = await open(target);
    await writeEvents(other, 3000, 10);
    const busy = (async () => {
      for (let n = 1; n <= 6; n++) {
        await writeEvents(other, 500, 2510 + n * 500);
        expect((await other.prune({ before: eventAt(n * 900).timestamp })).problems).toEqual([]);
      }
    })();
    for (let n = 0; n < 8; n++) expect(named(await store.verifyAudit())).toEqual([]);
    await busy;
  });
}
