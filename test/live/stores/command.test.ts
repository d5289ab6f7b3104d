import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ensureProgram } from "../../../scripts/programs.mjs";
import { auditCommandSuite } from "../../inventory/audit-suite.js";
import { command, project } from "../../inventory/support.js";
import { writeEvents } from "../../stores/support/app.mjs";
import { open } from "../../stores/support/harness.js";
import { startPostgres } from "../support/postgres.js";

let postgres = null;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.destroy());

auditCommandSuite(() => postgres.createDatabase());

test("a server that is down is an error that does not repeat the password", async () => {
  await postgres.stop();
  const { code, stderr } = await project().run("audit", "verify", postgres.url.replace("@", ":hunter2@"));
  expect([code, stderr]).toEqual([2, `orpc-agent: connect ECONNREFUSED 127.0.0.1:${postgres.port}\n`]);
});

test.each([
  ["verify agent.db", "Verifying: 1,000 of 2,000 rows", "The audit trail is whole"],
  ["export agent.db --out all.jsonl", "Exporting: 500 events", "Wrote 2,000 events"],
])("on a terminal, %s shows progress and then clears it", async (args, progress, end) => {
  const app = project();
  await writeEvents(await open(join(app.cwd, "agent.db")), 2000);
  const words = [process.execPath, command, "audit", ...args.split(" ")];
  const flags =
    process.platform === "darwin" ? ["-q", "/dev/null", ...words] : ["-qc", `'${words.join("' '")}'`, "/dev/null"];
  const { stdout } = await app.exec(ensureProgram("script", { apt: "bsdutils" }), flags);
  expect(stdout).toContain(progress);
  expect(stdout).toContain(`\r\x1b[K${end}`);
});
