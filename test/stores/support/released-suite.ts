import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { caller, manager, runtimeOn } from "./app.mjs";
import { open, runSql } from "./harness.js";
import { clockAt, contentsOf, RELEASED, RICH_INPUT } from "./released.mjs";

/** `restore(file)` gives a database that holds a copy of it. */
export function releasedSuite(extension, restore) {
  test.each(readdirSync(RELEASED).filter((name) => name.endsWith(extension)))(
    "%s opens whole, and works",
    async (name) => {
      const store = await open(await restore(join(RELEASED, name)));
      const kept = JSON.parse(readFileSync(join(RELEASED, `${name}.json`), "utf8"));
      expect(await contentsOf(store)).toMatchObject(kept);

      const runtime = runtimeOn(store, clockAt(180));
      const [granted, pending, , used] = kept.approvals.map(({ id }) => id);
      const history = await runtime.approvals.list({ order: "ended" });
      expect(history.map(({ status, outcome }) => [status, outcome?.status])).toEqual([
        ["consumed", "unknown"],
        ["rejected", undefined],
        ["approved", undefined],
      ]);
      expect(history.map(({ endedAt }) => endedAt)).toEqual(history.map(({ decisions }) => decisions[0].decidedAt));
      expect((await store.approvals.due(Date.UTC(2999, 0))).map(({ id }) => id)).toEqual([granted, pending]);
      expect((await runtime.resume(granted, { context: {} })).output).toEqual(RICH_INPUT);
      expect((await runtime.resume(used, { context: {} })).error.code).toBe("APPROVAL_CONSUMED");
      expect((await runtime.invoke("refund", "pending", caller)).approval.id).toBe(pending);
      expect((await runtime.invoke("refund", "new", caller)).status).toBe("approval-required");
      expect((await runtime.invoke("spend", 401, caller)).error.code).toBe("RATE_LIMITED");
      expect((await runtime.invoke("spend", 400, caller)).status).toBe("completed");
      await runtime.flush();
      expect(await store.verifyAudit({ heads: kept.verification.heads })).toMatchObject({ ok: true, pruned: 3 });
    },
  );

  test("version 1 migrates whatever a comment holds", async () => {
    const target = await restore(join(RELEASED, `1${extension}`));
    const comment = 'nul \0, lone \ud800, \\u0000, \\\\, "decidedAt":1';
    const decisions = JSON.stringify([{ status: "rejected", approver: manager, decidedAt: 5, comment }]);
    await runSql(target, `UPDATE orpc_agent_approvals SET decisions = '${decisions}' WHERE status = 'rejected'`);
    expect(await runtimeOn(await open(target)).approvals.list({ status: "rejected" })).toMatchObject([
      { endedAt: new Date(5), decisions: [{ comment }] },
    ]);
  });
}
