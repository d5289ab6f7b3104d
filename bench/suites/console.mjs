// The console's handler over a SQLite store of a million rows, against one of a thousand.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createConsole } from "orpc-agent/console";
import { measure, reportRatio } from "../measure.mjs";
import { FILLED_UNTIL, fillApprovals, fillAudit, openSqlite, runtimeOn } from "../stores.mjs";

const FULL_PAGE = 50;
const manager = { id: "manager", kind: "user" };
const folder = mkdtempSync(join(tmpdir(), "console-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** `rows` approvals, and as many audit events. */
async function consoleOver(rows) {
  const target = await openSqlite(join(folder, `${rows}.db`));
  const { store, close } = target;
  await fillApprovals(target, rows);
  await fillAudit(store, rows);
  const handler = createConsole(runtimeOn(store), { store, authenticate: () => manager, authorize: () => true });
  async function page(path) {
    const { items } = await (await handler(new Request(`http://localhost/api/${path}`))).json();
    if (items?.length !== FULL_PAGE) throw new Error(`${path} did not give a full page`);
  }
  return { page, close };
}

const [small, large] = [await consoleOver(1000), await consoleOver(1_000_000)];
const PAGES = {
  "The inbox": "approvals",
  "The inbox's history": "approvals?view=history",
  "An audit page": "events",
  "A rare actor's audit page, mid-trail": `events?actorId=auditor&to=${FILLED_UNTIL - 15 * 86_400_000}`,
};
for (const [name, path] of Object.entries(PAGES)) {
  const ms = await measure({ small: () => small.page(path), large: () => large.page(path) });
  reportRatio(`${name}, a million rows / a thousand`, ms.large, ms.small, { atMost: 2 });
}
await Promise.all([small.close(), large.close()]);
