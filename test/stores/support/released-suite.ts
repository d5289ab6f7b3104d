import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { caller, manager, runtimeOn } from "./app.mjs";
import { open, runSql } from "./harness.js";
import { clockAt, contentsOf, inTenant, RELEASED, RICH_INPUT } from "./released.mjs";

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
      const history = (await runtime.approvals.list({ order: "ended" })).filter(({ actor }) => !actor.tenant);
      const isFirst = name.startsWith("1.");
      expect(history.map(({ status, outcome }) => [status, outcome?.status])).toEqual([
        // Version 1 kept no outcomes.
        ["consumed", isFirst ? "unknown" : "completed"],
        ["rejected", undefined],
        ["approved", undefined],
      ]);
      expect(history.map(({ endedAt }) => endedAt)).toEqual(history.map(({ decisions }) => decisions[0].decidedAt));
      const due = (await store.approvals.due(Date.UTC(2999, 0))).map(({ id }) => id);
      const tenants = kept.approvals.filter(({ actor }) => actor.tenant).map(({ id }) => id);
      expect(due.filter((id) => !tenants.includes(id))).toEqual([granted, pending]);
      expect((await runtime.resume(granted, { context: {} })).output).toEqual(RICH_INPUT);
      expect((await runtime.resume(used, { context: {} })).error.code).toBe("APPROVAL_CONSUMED");
      expect((await runtime.invoke("refund", "pending", caller)).approval.id).toBe(pending);
      expect((await runtime.invoke("refund", "new", caller)).status).toBe("approval-required");
      expect((await runtime.invoke("spend", 401, caller)).error.code).toBe("RATE_LIMITED");
      expect((await runtime.invoke("spend", 400, caller)).status).toBe("completed");
      await runtime.flush();
      const gaps = isFirst ? 0 : 1;
      const verification = await store.verifyAudit({ heads: kept.verification.heads });
      expect(verification).toMatchObject({ ok: isFirst, problemCount: gaps, gaps, dropped: gaps * 3, pruned: 3 });
    },
  );

  test("version 2 keeps its tenants and outcomes, and what it owed is done", async () => {
    const store = await open(await restore(join(RELEASED, `2${extension}`)));
    const [ran, announced] = [[], []];
    const approvals = {
      coordinator: store.approvals,
      run: { context: () => ({}) },
      notify: [({ actor }) => announced.push(actor.tenant)],
    };
    const onRun = (input, { actor }) => ran.push([actor.tenant, input]);
    const runtime = runtimeOn(store, { ...clockAt(180), onRun, approvals });
    await runtime.flush();
    await runtime.close();
    expect(ran).toHaveLength(2);
    expect(ran).toEqual(
      expect.arrayContaining([
        [undefined, RICH_INPUT],
        ["north", "granted"],
      ]),
    );
    expect(announced.sort()).toEqual(["north", "north", "north", "south"]);

    const north = await runtime.approvals.list({ tenant: "north", toolCallId: "call_1" });
    expect(north.map(({ outcome }) => outcome)).toMatchObject([
      { status: "completed", output: RICH_INPUT, automatic: false },
      { status: "failed", ran: true, error: { code: "EXECUTION_FAILED" } },
      { status: "completed", output: "granted", automatic: true },
    ]);
    const [{ id }] = await runtime.approvals.list({ tenant: "south" });
    expect((await runtime.invoke("refund", "pending", inTenant("south"))).approval.id).toBe(id);
    expect((await runtime.resume(north[0].id, inTenant("south"))).error.code).toBe("APPROVAL_NOT_FOUND");
    await runtime.flush();
    const { events } = await store.queryAudit({ tenant: "south", type: "capability.approval_requested" });
    expect(events.map(({ data }) => data.approvalId)).toEqual([id, id]);
  });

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
