import { expect, test } from "vitest";
import { collect, eventAt, writeEvents } from "../stores/support/app.mjs";
import { open, runSql } from "../stores/support/harness.js";
import { project } from "./support.js";

const parseLines = (text) =>
  text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** `audit verify` and `audit export`, for any kind of store. */
export function auditCommandSuite(newTarget) {
  test("verify exits 0 for a whole trail and 1 for a damaged one, and keeps only whole heads", async () => {
    const target = await newTarget();
    await writeEvents(await open(target), 1500);
    const app = project();
    const verify = (...flags) => app.run("audit", "verify", target, "--save-heads", "heads.json", ...flags);
    expect(await verify()).toEqual({
      code: 0,
      stdout: "The audit trail is whole: 1,500 rows from 1 writer.\n",
      stderr: "",
    });
    const heads = app.read("heads.json");

    await runSql(target, "UPDATE orpc_agent_audit SET actor_id = 'other' WHERE seq = 1200");
    expect(await verify()).toMatchObject({ code: 1, stdout: expect.stringMatching(/^altered +Row 1200 of writer 1 /) });
    await runSql(target, "DELETE FROM orpc_agent_audit", "DELETE FROM orpc_agent_writers");
    const emptied = await verify("--heads", "heads.json", "--format", "json");
    expect(JSON.parse(emptied.stdout)).toMatchObject({ ok: false, problems: [{ kind: "missing", throughSeq: 1500 }] });
    expect(app.read("heads.json")).toBe(heads);
  });

  test("verify exits 1 for a gap and gives its size, but keeps the heads, since no row was changed", async () => {
    const target = await newTarget();
    const store = await open(target, { maxQueuedEvents: 2 });
    await Promise.allSettled([1, 2, 3, 4, 5].map((n) => store.audit(eventAt(n))));
    const app = project();
    const verified = await app.run("audit", "verify", target, "--save-heads", "heads.json");
    expect(verified).toMatchObject({ code: 1, stdout: expect.stringMatching(/^gap +3 events from /) });
    expect(JSON.parse(app.read("heads.json")).heads).toMatchObject([{ seq: 3 }]);
  });

  test("export gives the events that match, as lines that are safe on a terminal", async () => {
    const target = await newTarget();
    const store = await open(target);
    await writeEvents(store, 1500);
    await store.audit(
      eventAt(9, {
        type: "capability.denied",
        actor: { id: "007", kind: "user", tenant: "north" },
        correlationId: "\x9b2J\u202e\0",
      }),
    );
    const app = project();
    const exported = async (...flags) => (await app.run("audit", "export", target, ...flags)).stdout;
    const all = await exported();
    expect(parseLines(all)).toEqual(JSON.parse(JSON.stringify(await collect(store.exportAudit()))));
    expect(all).toMatch(/^[ -~\n]+$/);
    expect(parseLines(await exported("--actor", "007", "--type", "capability.failed,capability.denied"))).toHaveLength(
      1,
    );
    expect(parseLines(await exported("--tenant", "north"))).toMatchObject([{ actor: { id: "007" } }]);
    expect(parseLines(await exported("--from", "2026-01-01", "--to", "2026-01-01T01:01+01:00"))).toHaveLength(61);

    await exported("--out", "all.jsonl");
    const again = await app.run("audit", "export", target, "--actor", "007", "--out", "all.jsonl");
    expect(again).toMatchObject({ code: 2, stderr: expect.stringContaining("exists") });
    expect(app.read("all.jsonl")).toBe(all);
  });

  test("a database with no store is an error, and stays without one", async () => {
    const target = await newTarget();
    expect((await project().run("audit", "verify", target)).code).toBe(2);
    await expect(open(target, { readOnly: true })).rejects.toThrow(/does not exist|holds no orpc-agent store/);
  });
}
