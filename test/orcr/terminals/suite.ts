// The behaviour that every terminal must have. A terminal's own test calls `terminalSuite`.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { withoutMarkers } from "../../../dist/orcr/system/markers.js";
import { identify, isRunning, lineage } from "../../../dist/orcr/system/processes.js";
import { endProgram, hasPane, journalOf, launchFolderIn, startProgram } from "../../../dist/orcr/terminals/program.js";

export const eventually = (check, timeout = 30_000) => vi.waitFor(check, { timeout, interval: 20 });

const paneOf = (pid) => lineage(pid).map(launchFolderIn).findLast(Boolean);

export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "orcr-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

const RECORD_INPUT = `
  process.stdin.setRawMode(true).on("data", (bytes) => fs.appendFileSync("input", bytes));
  console.log("\\x1b[?2004hlistening");`;

/** `create(home)` gives the terminal of a home. It is called again for the same home, as after a restart. */
export function terminalSuite(name, create) {
  async function setUp(folder = "home") {
    const home = join(scratchFolder(), folder);
    mkdirSync(home);
    const terminal = await create(home);
    async function start(argv, env = {}) {
      const id = randomUUID();
      const place = { terminal, id, dir: join(home, "run", id) };
      onTestFinished(() => endProgram(place, 0));
      await startProgram(place, { title: "suite/agent", argv, cwd: home, env });
      return place;
    }
    const node = (source, env?) => start([process.execPath, "-e", source], env);
    const shows = (place, text) => eventually(async () => expect(await terminal.screen(place.id)).toContain(text));
    const written = (file) => eventually(() => JSON.parse(readFileSync(join(home, file), "utf8")));
    return { home, terminal, start, node, shows, written };
  }
  const logs = (place, line) => eventually(() => expect(readFileSync(journalOf(place.dir), "utf8")).toMatch(line));

  describe(`the ${name} terminal`, () => {
    test("gives a program exactly its arguments, folder and environment, and keeps no copy of a secret", async () => {
      vi.stubEnv("ONLY_THE_SERVER_HAS", "1");
      onTestFinished(() => void vi.unstubAllEnvs());
      const { home, terminal, start, written } = await setUp("it's a #{home} $HOME");
      const secret = randomUUID();
      const env = { SECRET: secret, ODD: "a'b\"c\n$(d) `e` \\", EMPTY: "", "dotted.name": secret, OPTIND: "x y" };
      const args = ["two words", "ends;", "", "$HOME", "x".repeat(40_000)];
      const source = `fs.writeFileSync("seen", JSON.stringify([process.argv.slice(1), process.cwd(), process.env]));
        setInterval(() => {}, 1000)`;
      const place = await start([process.execPath, "-e", source, ...args], env);

      const [argv, cwd, seen] = await written("seen");
      expect([argv, cwd]).toEqual([args, home]);
      expect(seen.TERM).toMatch(/256color/);
      for (const own of [...terminal.paneVariables, "ORCR_PANE", "SHLVL", "_", "__CF_USER_TEXT_ENCODING"]) {
        delete seen[own];
      }
      expect(seen).toEqual({ ...env, PWD: home });
      for (const file of readdirSync(place.dir)) {
        expect(readFileSync(join(place.dir, file), "utf8")).not.toContain(secret);
      }
    });

    test("keeps the exit code and the last screen", async () => {
      const { node, shows } = await setUp();
      const place = await node(`console.log("last words ü"); process.exit(7)`);
      await logs(place, /^exit 7$/m);
      await shows(place, "last words ü");
    });

    test("reports a pane that is closed from outside", async () => {
      const { terminal, node, shows } = await setUp();
      const place = await node(RECORD_INPUT);
      await shows(place, "listening");
      expect(await hasPane(place)).toBe(true);
      await terminal.close(place.id);
      await logs(place, /^lost$/m);
      await eventually(async () => expect(await hasPane(place)).toBe(false));
      await terminal.close(place.id);
      await expect(terminal.screen(place.id)).rejects.toMatchObject({ fault: "pane_gone" });
      await expect(terminal.paste(place.id, ["x"], ["enter"])).rejects.toMatchObject({ fault: "pane_gone" });
    });

    test("pastes byte for byte, then presses keys", async () => {
      const { home, terminal, node, shows } = await setUp();
      const place = await node(RECORD_INPUT);
      await shows(place, "listening");
      const pieces = ["-a\tb\nc;", `~ "$HOME" #{pid} \\ '%if' é 🙂`, "long line ".repeat(20_000)];
      await terminal.paste(place.id, pieces, ["enter"]);
      await terminal.press(place.id, ["ctrl+c", "escape"]);
      const expected = `${pieces.map((piece) => `\x1b[200~${piece}\x1b[201~`).join("")}\r\x03\x1b`;
      await eventually(() => expect(readFileSync(join(home, "input"), "utf8")).toBe(expected));
    });

    test("keys that follow a look at once reach their own pane, or fail if that is gone", async () => {
      const { home, terminal, node, shows } = await setUp();
      const place = await node(RECORD_INPUT);
      await shows(place, "listening");
      await terminal.screen(place.id);
      await expect(terminal.press("missing", ["escape"])).rejects.toMatchObject({ fault: "pane_gone" });
      await Promise.all([1, 2, 3].map(() => terminal.screen(place.id).then(() => terminal.press(place.id, ["enter"]))));
      await eventually(() => expect(readFileSync(join(home, "input"), "utf8")).toBe("\r\r\r"));
    });

    test("lists its own home's panes, from any process, even when the home's path is long", async () => {
      const { home, terminal, node, shows } = await setUp("long".repeat(40));
      expect(await terminal.list()).toEqual([]);
      const places = await Promise.all([node(RECORD_INPUT), node(RECORD_INPUT), node(RECORD_INPUT)]);
      await shows(places[0], "listening");
      expect((await (await create(home)).list()).sort()).toEqual(places.map(({ id }) => id).sort());
      expect(await (await setUp()).terminal.list()).toEqual([]);
      await endProgram(places[0], 0);
      expect(await terminal.list()).toHaveLength(2);
    });

    test("ends detached children that ignore signals, and leaves a sibling alone", async () => {
      const { node, written, terminal } = await setUp();
      const source = (file) => `
        const stubborn = "trap '' HUP TERM; while :; do /bin/sleep 1; done";
        const detach = (script, env) => child_process.spawn("/bin/sh", ["-c", script], { detached: true, env });
        const bare = detach(stubborn, {});
        detach("(" + stubborn + ") & echo $!", process.env).stdout.once("data", (orphan) =>
          fs.writeFileSync("${file}", JSON.stringify([process.pid, bare.pid, Number(orphan)])));`;
      const [doomed, sibling] = [await node(source("doomed")), await node(source("sibling"))];
      const [ours, theirs] = [(await written("doomed")).map(identify), (await written("sibling")).map(identify)];
      expect(ours.map(({ pid }) => paneOf(pid))).toEqual([doomed.dir, doomed.dir, doomed.dir]);
      expect(paneOf(process.pid)).not.toBe(doomed.dir);

      await endProgram(doomed, 5000);
      expect(ours.map(isRunning)).toEqual([false, false, false]);
      expect(theirs.map(isRunning)).toEqual([true, true, true]);
      expect(await terminal.list()).toEqual([sibling.id]);
    });

    test("gives a program its time to exit, and none when forced", async () => {
      const { home, node, shows } = await setUp();
      const source = (file) => `${RECORD_INPUT}
        process.on("SIGTERM", () => setTimeout(() => process.exit(fs.writeFileSync("${file}", "")), 200));
        setImmediate(() => console.log("armed"))`;
      for (const [file, grace] of [
        ["polite", 30_000],
        ["forced", 0],
      ] as const) {
        const place = await node(source(file));
        await shows(place, "armed");
        await endProgram(place, grace);
        expect(existsSync(join(home, file))).toBe(grace > 0);
      }
    });

    test("refuses a folder that does not exist", async () => {
      const { home, terminal } = await setUp();
      const place = { terminal, id: randomUUID(), dir: join(home, "run") };
      const program = { title: "a", argv: ["/bin/sh"], cwd: join(home, "missing"), env: {} };
      await expect(startProgram(place, program)).rejects.toThrow(/missing does not exist/);
    });

    test("shows a pane to someone who attaches", async () => {
      const { terminal, start, node, shows } = await setUp();
      const place = await node(RECORD_INPUT);
      await shows(place, "listening");
      const viewer = await start(await terminal.attachArgv(place.id, { takeover: false }), withoutMarkers(process.env));
      await shows(viewer, "listening");
    });
  });
}
