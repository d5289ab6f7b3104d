// The stores in ../released were written by earlier versions, and must open whole in every later one.
// After adding a migration, keep a new pair with: node --import tsx test/stores/support/released.mjs VERSION
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { caller, collect, customer, eventAt, manager, openStore, runtimeOn, START } from "./app.mjs";

export const RELEASED = fileURLToPath(new URL("../released", import.meta.url));
export const RICH_INPUT = { at: new Date(5), big: 2n ** 70n, bytes: Uint8Array.of(0, 255), text: "a\0é😀" };

export const inTenant = (tenant) => ({ actor: { ...customer, tenant, attributes: { plan: "pro" } }, context: {} });

export const clockAt = (minutes) => ({ now: () => new Date(START + minutes * 60_000) });

/** All that a store shows of itself, as JSON. */
export async function contentsOf(store) {
  const { now } = clockAt(180);
  return JSON.parse(
    JSON.stringify({
      approvals: await store.approvals.list({}, now().getTime()),
      events: await collect(store.exportAudit()),
      verification: await store.verifyAudit(),
    }),
  );
}

/** Requests of two tenants: one that completed, one that failed, one that is granted, and one that is owed a notice. */
async function writeTenants(store) {
  const onRun = (input) => input === "failed" && Promise.reject(new Error("The bank is closed"));
  const runtime = runtimeOn(store, {
    ...clockAt(130),
    onRun,
    approvals: { coordinator: store.approvals, notify: [() => {}] },
  });
  // Being closed, it leaves the notices to whoever opens the store next.
  await runtime.close();
  for (const [tenant, input] of [
    ["north", RICH_INPUT],
    ["north", "failed"],
    ["north", "granted"],
    ["south", "pending"],
  ]) {
    const { approval } = await runtime.invoke("refund", input, { ...inTenant(tenant), toolCallId: "call_1" });
    if (input === "pending") continue;
    await runtime.approvals.decide(approval.id, { status: "approved", approver: { ...manager, tenant } });
    if (input !== "granted") await runtime.resume(approval.id, inTenant(tenant));
  }
  await runtime.flush();
}

/** Three of five events are dropped. */
async function writeGap(target) {
  const store = await openStore(target, { maxQueuedEvents: 2 });
  await Promise.allSettled([0, 1, 2, 3, 4].map((n) => store.audit(eventAt(140 * 60 + n))));
  await store.close();
}

/** Several writers, a pruned start, a budget partly spent, and approvals that are granted, pending, rejected and used. */
async function write(target) {
  const [first, second] = [await openStore(target), await openStore(target)];
  await runtimeOn(first, clockAt(0)).invoke("echo", 1, caller);
  await runtimeOn(first, clockAt(60)).invoke("spend", 600, { ...caller, correlationId: "a\0b" });
  const runtime = runtimeOn(second, clockAt(120));
  const ids = [];
  for (const input of [RICH_INPUT, "pending", "rejected", "used"]) {
    ids.push((await runtime.invoke("refund", input, caller)).approval.id);
  }
  await runtime.approvals.decide(ids[0], { status: "approved", approver: manager, comment: "Fine" });
  await runtime.approvals.decide(ids[2], { status: "rejected", approver: manager });
  await runtime.approvals.decide(ids[3], { status: "approved", approver: manager });
  await runtime.resume(ids[3], { context: {} });
  await first.close();
  await runtime.flush();
  await writeTenants(second);
  await writeGap(target);
  await second.prune({ before: clockAt(30).now() });
  return contentsOf(second).finally(second.close);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const keep = (name, contents) =>
    writeFileSync(join(RELEASED, `${process.argv[2]}.${name}`), contents, { flag: "wx" });
  const asText = (contents) => JSON.stringify(contents, null, 2);
  keep("sqlite.json", asText(await write(join(RELEASED, `${process.argv[2]}.sqlite`))));

  const postgres = await (await import("../../live/support/postgres.ts")).startPostgres();
  keep("sql.json", asText(await write(postgres.url)));
  const dump = execFileSync(join(postgres.programs, "pg_dump"), ["--no-owner", "--inserts", postgres.url]);
  // Without psql's own commands, any client can run it.
  keep("sql", String(dump).replace(/^\\.*\n/gm, ""));
  await postgres.destroy();
}
