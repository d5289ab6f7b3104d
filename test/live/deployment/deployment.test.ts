import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { build } from "esbuild";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { ensureProgram } from "../../../scripts/programs.mjs";
import { caller, runtimeOn } from "../../stores/support/app.mjs";
import { open, PATIENTLY, runSql } from "../../stores/support/harness.js";
import { codeBlocks, root } from "../../support/docs.js";
import { freePort } from "../support/ports.js";
import { startPostgres } from "../support/postgres.js";
import { serveWorker } from "./workerd.js";

// A project of its own, with the package where an install puts it. The other packages are found above it.
mkdirSync(join(root, ".scratch"), { recursive: true });
const scratch = mkdtempSync(join(root, ".scratch", "deployment-"));
for (const name of ["dist", "package.json"]) {
  cpSync(join(root, name), join(scratch, "node_modules/orpc-agent", name), { recursive: true });
}
for (const name of ["app.mjs", "program.mjs"]) cpSync(join(import.meta.dirname, name), join(scratch, name));
writeFileSync(join(scratch, "package.json"), JSON.stringify({ private: true }));
const program = join(scratch, "program.mjs");
const newFile = () => join(mkdtempSync(join(scratch, "store-")), "agent.db");
const SECRET = `whsec_${btoa("s".repeat(32))}`;
const WORKED = {
  refunded: 5,
  calls: ["ran", "RATE_LIMITED", "TIMEOUT"],
  chunks: 600,
  console: 200,
  starts: 4,
  faults: [],
};

let postgres = null;
let hookUrl = "";
const announced = [];
const hook = createServer(async (request, response) => {
  announced.push(new Webhook(SECRET).verify(await text(request), request.headers).data.input);
  response.end();
});
beforeAll(async () => {
  postgres = await startPostgres();
  await once(hook.listen(0, "127.0.0.1"), "listening");
  hookUrl = `http://127.0.0.1:${hook.address().port}/`;
});
beforeEach(() => void announced.splice(0));
afterAll(async () => {
  hook.close().closeAllConnections();
  await postgres?.destroy();
  rmSync(scratch, { recursive: true });
});

async function expectToWork(command, args, target) {
  const env = { HOME: scratch, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };
  const { stdout } = await promisify(execFile)(command, [...args, hookUrl, target], {
    cwd: scratch,
    env,
    timeout: 60_000,
  });
  expect(JSON.parse(stdout)).toEqual({ ...WORKED, verified: true });
  expect(announced.splice(0)).toEqual([{ amount: 5 }]);
}

const DENO = ["run", "--no-lock", "--cached-only", "--allow-net=127.0.0.1", "--allow-env", "--allow-ffi", "-RW"];

test.each([
  ["bun", ["run", "--no-install"]],
  ["deno", DENO],
])("%s runs an approval to its end, on either store", async (name, flags) => {
  const command = ensureProgram(name, { conda: name });
  await expectToWork(command, [...flags, program], await postgres.createDatabase());
  await expectToWork(command, [...flags, program], newFile());
});

test("a bundle works with only the SQLite driver left out", async () => {
  const outfile = join(scratch, "bundle.mjs");
  // The banner is for `pg`, which is CommonJS.
  const banner = { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' };
  const external = ["@photostructure/sqlite"];
  await build({ entryPoints: [program], outfile, bundle: true, platform: "node", format: "esm", external, banner });
  await expectToWork(process.execPath, [outfile], newFile());
});

test.each(["2025-09-15", "2026-12-01"])("a Worker of %s has its runtime at module scope", async (date) => {
  const url = await serveWorker(
    scratch,
    `import { createApp } from "./app.mjs";
    const app = createApp("${hookUrl}");
    export default { fetch: async ({ url }) => Response.json(await app[new URL(url).pathname.slice(1)]()) };`,
    date,
  );
  expect(await (await fetch(`${url}/ask`)).json()).toContain("approval-required");
  expect(announced).toEqual([{ amount: 5 }]);
  expect(await (await fetch(`${url}/finish`)).json()).toEqual(WORKED);
});

test("the documented Worker keeps its trail in Postgres", async () => {
  const DATABASE_URL = await postgres.createDatabase();
  const url = await serveWorker(scratch, codeBlocks("docs/deployment.md", "js")[0], "2025-09-15", { DATABASE_URL });
  const results = await Promise.all([1, 2, 3].map(async () => (await fetch(url)).json()));
  expect(results.map(({ output }) => output)).toEqual(["pong", "pong", "pong"]);
  const store = await open(DATABASE_URL);
  await expect.poll(() => store.verifyAudit()).toMatchObject({ ok: true, rows: 9 });
});

/** In transaction mode, with fewer connections to the server than its clients have to it. */
async function behindPgBouncer(url) {
  const folder = mkdtempSync(join(tmpdir(), "orpc-agent-pgbouncer-"));
  chmodSync(folder, 0o755);
  const port = await freePort();
  const settings = `[databases]
* = host=127.0.0.1 port=${postgres.port} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
`;
  writeFileSync(join(folder, "pgbouncer.ini"), settings);
  // It refuses to run as root.
  const asUser = process.getuid() === 0 ? ["-u", "nobody"] : [];
  const command = ensureProgram("pgbouncer", { apt: "pgbouncer" });
  const child = spawn(command, [...asUser, join(folder, "pgbouncer.ini")], { stdio: "ignore" });
  const ended = once(child, "exit");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
    rmSync(folder, { recursive: true });
  });
  const pooled = url.replace(`:${postgres.port}/`, `:${port}/`);
  await vi.waitFor(() => runSql(pooled, "SELECT 1"), PATIENTLY);
  return pooled;
}

test("through PgBouncer, stores set up at once, share a budget exactly, and run an approval", async () => {
  const url = await behindPgBouncer(await postgres.createDatabase());
  const runtimes = await Promise.all([1, 2, 3].map(async () => runtimeOn(await open(url))));
  const spent = await Promise.all(Array.from({ length: 60 }, (_, n) => runtimes[n % 3].invoke("spend", 25, caller)));
  expect(spent.filter(({ status }) => status === "completed")).toHaveLength(40);
  await Promise.all(runtimes.map((runtime) => runtime.close()));
  await expectToWork(process.execPath, [program], url);
});
