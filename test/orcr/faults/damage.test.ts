import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, test } from "vitest";
import { pending, tell } from "../support/governance.js";
import { createHome, eventually, isAlive } from "../support/home.js";

const PAGE = 4096;
const DAMAGE = {
  "its header is overwritten": (bytes: Buffer) => Buffer.from(bytes).fill("x", 0, 100),
  "it is cut short": (bytes: Buffer) => bytes.subarray(0, 2 * PAGE + 10),
  "its pages are overwritten": (bytes: Buffer) => Buffer.from(bytes).fill("x", PAGE),
};

test("a damaged store is named and left as it is, and so are the agents, until it is restored", async () => {
  const home = await createHome();
  await home.run("a", "hello");
  await home.answer("a");
  await home.json("server", "stop");
  for (const file of ["orcr.db", "governance.db"].map((name) => join(home.root, name))) {
    const whole = readFileSync(file);
    for (const [how, damage] of Object.entries(DAMAGE)) {
      writeFileSync(file, damage(whole));
      const outcome = await home.attempt("agent", "ls");
      expect(outcome, `${file}: ${how}`).toMatchObject({
        code: 2,
        error: { details: { cause: "store_damaged", file } },
      });
      expect(readFileSync(file).equals(damage(whole))).toBe(true);
    }
    writeFileSync(file, whole);
  }
  expect(await tell(home, "a", "again")).toBe("mock: again");
}, 120_000);

test("a damaged record costs only the calls that read it, and a store that is moved away starts afresh", async () => {
  const home = await createHome();
  for (const name of ["a", "b"]) await home.json("agent", "ask", "--name", name, "-p", name);
  await home.json("server", "stop");
  const file = join(home.root, "orcr.db");
  const db = new DatabaseSync(file);
  db.exec("UPDATE turns SET record = substr(record, 1, 40) WHERE position = 1; DELETE FROM events WHERE seq < 5");
  db.close();
  const damaged = { code: 2, error: { details: { cause: "store_damaged", file } } };
  expect(await home.attempt("agent", "logs", "a")).toMatchObject(damaged);
  expect(await home.answer("b")).toBe("mock: b");

  await home.json("server", "stop");
  renameSync(file, `${file}.damaged`);
  expect((await home.json("agent", "ask", "--name", "a", "-p", "new")).response.text).toBe("mock: new");
});

test.each(["running", "away"])(
  "when tmux is killed with the server %s, its agents are lost and the queue moves on",
  async (server) => {
    const home = await createHome({ config: { concurrency: { max: 3 } } });
    await home.run("resting", "hello");
    await home.run("busy", "@background sleep 600\n@run echo $PPID > pid; sleep 600", "--permissions", "bypass");
    await home.run("asking", "@escalate touch never");
    await home.run("queued", "hello");
    await Promise.all([pending(home), home.until("resting", "idle")]);
    const program = await eventually(() => Number(readFileSync(join(home.cwd, "pid"), "utf8").match(/\d+/)[0]));
    if (server === "away") await home.killServer();
    process.kill(Number(await home.tmux("display-message", "-p", "#{pid}")), "SIGKILL");

    for (const name of ["resting", "busy", "asking"])
      expect(await home.until(name, "ended")).toMatchObject({ exit_reason: "lost" });
    expect(await home.answer("queued")).toBe("mock: hello");
    expect((await home.turns("resting"))[0].response).toBe("mock: hello");
    await pending(home, 0);
    await eventually(() => expect(readdirSync(join(home.root, "run"))).toHaveLength(1));
    expect(isAlive(program)).toBe(false);
  },
  120_000,
);
