import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createHome, eventually } from "../support/home.js";
import { openTop } from "./support.js";

test("shows agents as they come, with the queue, what is blocked and why, and the selected pane", async () => {
  const home = await createHome({ config: { concurrency: { max: 3 } } });
  const top = await openTop(home);
  await top.shows("No agents yet");
  await home.run("review/docs", "@say all is well");
  await home.run("review/tests", "@question Which branch");
  await home.run("writer", "@hang");
  await home.run("later_b");
  await home.run("later_a");
  await top.shows(/● 1 working +▲ 1 blocked +○ 1 idle +◌ 2 queued/);
  await top.shows(/▾ review.*\n ├ ○ docs +idle +\d+s +mock.*\n └ ▲ tests +blocked +\d+s +mock +question: /);
  await top.shows(/later_a +queued .*#2 in the queue\n.*later_b +queued .*#1 in the queue/);

  top.press("Tab");
  await top.shows(/╭─ review\/tests .*\n│ Blocked \(question\): /);
  top.press("Up");
  await top.shows(/╭─ review\/docs .*all is well/s);
  top.press("Space");
  await top.shows(/^ orcr .*\n╭─ review\/docs/);
  top.press("Space", "Left", "Left");
  await top.shows(/▸ review .*▲ 1 +○ 1/);
  await top.hides("docs");
  top.press("/");
  top.type("working");
  top.press("Enter");
  await top.shows(/\/working.*\n.*NAME.*\n ● writer.*\n *\n/);
  top.press("Escape");
  await top.shows("later_a");
});

test("fills the terminal through resizes, scrolls, and gives it back as it was", async () => {
  const home = await createHome({ config: { concurrency: { max: 1 } } });
  for (let n = 1; n <= 40; n++) await home.call("agent.run", { path: `agent_${n}`, cwd: home.cwd });
  const top = await openTop(home);
  top.press("End");
  const framed = (width, height) =>
    eventually(() => {
      const rows = top.screen().split("\n").slice(0, -1);
      expect(rows).toHaveLength(height);
      expect(rows[0]).toMatch(/^ orcr /);
      expect(rows.at(-2)).toMatch(new RegExp(`^(?=.{${width}}$).*╰─+╯$`));
      expect(rows.at(-1)).toContain("s send");
      expect(rows.join("\n")).toMatch(/◌ agent_40 +queued/);
    });
  await framed(80, 24);
  await top.shows("of 40");
  for (const [width, height] of [
    [160, 45],
    [50, 16],
    [80, 24],
  ]) {
    top.resize(width, height);
    await framed(width, height);
  }
  top.resize(25, 5);
  await top.shows("Too small");
  top.resize(80, 24);
  top.press("?");
  await top.shows("Fold and unfold");
  top.press("Escape");
  await framed(80, 24);

  top.press("q");
  await top.shows("exit 0");
  expect(top.screen("-S", "-")).toContain("earlier output");
  expect(["alternate_on", "cursor_flag", "wrap_flag"].map(top.fact)).toEqual(["0", "1", "1"]);
  top.type("echoed");
  await top.shows("echoed");
});

test("shows loops, their runs and logs, and never lets control sequences through", async () => {
  const home = await createHome();
  const hostile = "\x1b]0;taken\x07\x1b]52;c;aGk=\x07\x1b[3J\x9b31m\rafter 漢字\u202e";
  writeFileSync(join(home.cwd, "hostile"), `${hostile}\n`);
  const script = `orcr agent run --name child -p "@question $(cat hostile)"; cat hostile; sleep 600`;
  const inHalfADay = `0 ${(new Date().getUTCHours() + 12) % 24} * * *`;
  await home.json("loop", "create", "nightly", inHalfADay, "--tz", "UTC", "--", "/bin/sh", "-c", script);
  const top = await openTop(home);
  await top.shows(/↻ nightly +loop +next in \d+[smh]/);
  top.press("r", "y");
  await top.shows(/↻ nightly.*\n └ ● r\w{5} +running.*\n {3}└ ▲ child +blocked/);
  await top.shows(/╭─ nightly .*│ ␛\]0;taken/s);
  top.press("End");
  await top.shows(/Blocked \(question\).*taken/s);
  top.press("Up");
  await top.shows(/· log.*│ ␛\]0;taken␇␛\]52.*after 漢字/s);
  await top.hasShown("after 漢字");
  const bytes = top.written();
  for (const sequence of ["\x1b]", "\x07", "\x1b[3J", "\x9b", "\u202e"]) expect(bytes).not.toContain(sequence);

  top.press("x", "y");
  await top.shows(/r\w{5} +stopped.*\n.*child +(killed|canceled)/);
  top.press("Home", "p");
  await top.shows(/nightly +paused/);
});

test("does not undo a stop of the server, and carries on when it is back", async () => {
  const home = await createHome();
  await home.run("first", "@hang");
  const top = await openTop(home);
  await top.shows(/first +working/);
  await home.json("server", "stop");
  await top.shows("The server is stopped");
  const age = () => Number(/working +(\d+)s/.exec(top.screen())[1]);
  const stoppedAt = await eventually(age);
  await eventually(() => expect(age()).toBeGreaterThan(stoppedAt + 1));
  expect(await home.isRunning()).toBe(false);
  await home.run("second");
  await top.shows(/● 1 working +○ 1 idle/);
  await home.killServer();
  await home.json("agent", "kill", "second");
  await top.shows(/● 1 working *\n.*second +killed/s);
});

test("without a terminal it says what to use", async () => {
  const { code, stderr } = await (await createHome()).orcr("top");
  expect([code, stderr]).toEqual([1, expect.stringContaining("orcr agent ls")]);
});
