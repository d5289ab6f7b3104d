// A Postgres server of the test's own, on loopback, with its data in a temporary folder.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";
import { ensureProgram } from "../../../scripts/programs.mjs";
import { freePort } from "./ports.js";

const DEBIAN = "/usr/lib/postgresql";
const isRoot = process.getuid() === 0;

const debianPrograms = () =>
  (existsSync(DEBIAN) ? readdirSync(DEBIAN) : [])
    .sort((a, b) => Number(b) - Number(a))
    .map((version) => join(DEBIAN, version, "bin"))
    .find((folder) => existsSync(join(folder, "initdb")));

function findPrograms() {
  // Under root the server runs as another user, who may not be able to read a copy inside the checkout.
  if (!debianPrograms() && isRoot && existsSync("/usr/bin/apt-get"))
    ensureProgram("pg_ctlcluster", { apt: "postgresql" });
  return debianPrograms() ?? dirname(realpathSync(ensureProgram("initdb", { conda: "postgresql" })));
}

async function queryOnce(url, sql) {
  const client = new pg.Client(url).on("error", () => {});
  try {
    await client.connect();
    return await client.query(sql);
  } finally {
    await client.end();
  }
}

/**
 * `url` is that of the `postgres` database. End with `destroy()`.
 * Only a crash of the machine needs `fsync`, and it ties every commit and each recovery to the speed of the disk.
 */
export async function startPostgres({ fsync = false } = {}) {
  const programs = findPrograms();
  const folder = mkdtempSync(join(tmpdir(), "orpc-agent-postgres-"));
  const idOf = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  // Postgres refuses to run as root.
  const owner = isRoot ? { uid: idOf("-u"), gid: idOf("-g") } : {};
  if (isRoot) chownSync(folder, owner.uid, owner.gid);
  const asOwner = { ...owner, cwd: folder, env: { LC_ALL: "C" } };
  const initdb = ["-D", folder, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"];
  await promisify(execFile)(join(programs, "initdb"), initdb, asOwner);

  const port = await freePort();
  const urlOf = (database) => `postgres://postgres@127.0.0.1:${port}/${database}`;
  let server = null;
  let databases = 0;
  const abandon = () => server?.kill("SIGQUIT");
  const isRunning = () => server?.exitCode === null && server.signalCode === null;
  process.on("exit", abandon);

  async function start() {
    if (isRunning()) return;
    const flags = ["-D", folder, "-p", String(port), "-h", "127.0.0.1", "-k", "", "-N", "200"];
    if (!fsync) flags.push("-F");
    server = spawn(join(programs, "postgres"), flags, { ...asOwner, stdio: ["ignore", "ignore", "pipe"] });
    let log = "";
    server.stderr.on("data", (text) => {
      log = (log + text).slice(-4000);
    });
    const deadline = Date.now() + 120_000;
    while (!(await queryOnce(urlOf("postgres"), "SELECT 1").catch(() => false))) {
      if (!isRunning() || Date.now() > deadline) throw new Error(`Postgres did not start:\n${log}`);
      await setTimeout(50);
    }
  }

  /** With `crash` there is no checkpoint, so the next start has to recover from the log. */
  async function stop({ crash = false } = {}) {
    if (!isRunning()) return;
    server.kill(crash ? "SIGQUIT" : "SIGINT");
    await once(server, "exit");
  }

  await start();
  return {
    url: urlOf("postgres"),
    port,
    /** The folder of `psql`, `pg_dump` and the rest. */
    programs,
    start,
    stop,
    async restart(options) {
      await stop(options);
      await start();
    },
    /** Gives the URL of a new, empty database. */
    async createDatabase(settings = "") {
      const name = `test_${++databases}`;
      await queryOnce(urlOf("postgres"), `CREATE DATABASE ${name} ${settings}`);
      return urlOf(name);
    },
    async destroy() {
      await stop({ crash: true });
      process.off("exit", abandon);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
