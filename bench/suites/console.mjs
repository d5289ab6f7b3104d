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
  async function page(procedure, input) {
    const init = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ json: input }),
    };
    const { json } = await (await handler(new Request(`http://localhost/api/${procedure}`, init))).json();
    if (json.items?.length !== FULL_PAGE) throw new Error(`${procedure} did not give a full page`);
  }
  return { page, close };
}

const [small, large] = [await consoleOver(1000), await consoleOver(1_000_000)];
const PAGES = {
  "The inbox": ["approvals/list", {}],
  "The inbox's history": ["approvals/list", { history: true }],
  "An audit page": ["trail/list", {}],
  "A rare actor's audit page, mid-trail": ["trail/list", { actorId: "auditor", to: FILLED_UNTIL - 15 * 86_400_000 }],
};
for (const [name, call] of Object.entries(PAGES)) {
  const ms = await measure({ small: () => small.page(...call), large: () => large.page(...call) });
  reportRatio(`${name}, a million rows / a thousand`, ms.large, ms.small, { atMost: 2 });
}
await Promise.all([small.close(), large.close()]);
