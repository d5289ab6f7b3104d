import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, test } from "vitest";
import { readWhole } from "./released/read.mjs";
import { createHome } from "./support/home.js";
import { loopsOf } from "./support/loops.js";

const RELEASED = fileURLToPath(new URL("released", import.meta.url));
const homes = readdirSync(RELEASED, { withFileTypes: true }).flatMap((entry) =>
  entry.isDirectory() ? entry.name : [],
);

async function copyOf(name: string) {
  const home = await createHome();
  cpSync(join(RELEASED, name), home.root, { recursive: true });
  return home;
}

test.each(homes)("the released home %s opens whole, and can be worked in", async (name) => {
  const home = await copyOf(name);
  expect(await readWhole(home)).toMatchObject(JSON.parse(readFileSync(join(RELEASED, `${name}.json`), "utf8")));

  expect((await home.json("agent", "ask", "--path", "review/api", "-p", "again")).response.text).toBe("mock: again");
  const loops = loopsOf(home);
  await home.json("loop", "resume", "nightly");
  await loops.until(await loops.start("nightly"), "ok");
  expect(await home.call("audit.verify")).toMatchObject({ ok: true });
});

test.each([
  ["orcr.db", "INSERT INTO migrations VALUES ('agents-999')"],
  ["governance.db", "INSERT INTO orpc_agent_schema VALUES (999)"],
])("a newer %s is refused untouched", async (file, upgrade) => {
  const home = await copyOf("1");
  const db = new DatabaseSync(join(home.root, file));
  db.exec(`${upgrade}; PRAGMA wal_checkpoint(TRUNCATE)`);
  db.close();
  const before = readFileSync(join(home.root, file));
  expect(await home.attempt("agent", "ls")).toMatchObject({
    code: 2,
    error: { details: { cause: "unsupported_version" } },
  });
  expect(readFileSync(join(home.root, file)).equals(before)).toBe(true);
  expect(readFileSync(join(home.root, `${file}-wal`))).toHaveLength(0);
});
