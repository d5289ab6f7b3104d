import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseCommandLine } from "../../dist/command-line/parse.js";
import { COMMON_OPTIONS } from "../../dist/orcr/apps/cli/command.js";
import { findCommand } from "../../dist/orcr/apps/cli/commands.js";
import { COMMAND_NAMES } from "./support/commands.js";
import { createHome, eventually, TMUX } from "./support/home.js";

describe("the command line", () => {
  test.each(COMMAND_NAMES)("%s has examples, and they parse", async (name) => {
    const command = await findCommand(name.split(" "));
    const own = command.examples.filter((example) => example.includes(`orcr ${name}`));
    expect(own.length).toBeGreaterThan(0);
    for (const example of own) {
      const line = example.split(`orcr ${name}`)[1].split(/ [<>|]+ | && /)[0];
      const words = [...line.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map((match) => match[1] ?? match[2] ?? match[0]);
      expect(parseCommandLine(command, words, { common: COMMON_OPTIONS }).problem, example).toBeUndefined();
    }
  });

  test("shows help with examples, and starts no server for it", async () => {
    const home = await createHome();
    for (const args of [[], ["--help"], ["agent"], ["agent", "run", "-h"], ["help", "agent", "wait"]]) {
      expect(await home.orcr(...args)).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(/Usage: orcr.*Examples:\n/s),
      });
    }
    expect((await home.orcr("--version")).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
    expect(await home.isRunning()).toBe(false);
  });

  test("names what is wrong with a line", async () => {
    const home = await createHome();
    for (const [args, message] of [
      [["agent", "rn"], /Did you mean "orcr agent run"/],
      [["ask"], /Did you mean "orcr agent ask"/],
      [["agent", "ls", "--al"], /Unknown option --al/],
      [["agent", "run", "--name"], /--name needs a value/],
      [["agent", "run", "--name", "a", "-p", "one", "two"], /Unexpected argument "two"/],
      [["agent", "run", "--name", "a", "--name", "b"], /given twice/],
      [["agent", "ask", "--name", "a"], /with -p/],
      [["agent", "wait"], /PATTERN is missing/],
      [["agent", "wait", "a", "--timeout", "5"], /with a unit/],
      [["agent", "logs", "a", "--tail", "-1"], /whole number/],
    ]) {
      expect(await home.attempt(...args)).toMatchObject({
        code: 1,
        error: { code: "invalid_request", message: expect.stringMatching(message) },
      });
    }
    expect(await home.orcr("agent", "rn")).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(/^error: /),
    });
  });

  test("reads a prompt from standard input as people save it", async () => {
    const home = await createHome();
    const ask = (input) => home.start(["agent", "ask", "--name", "a", "-p", "-"], { input }).done;
    expect((await ask("\ufeffnaïve\r\n")).stdout).toBe("mock: naïve\n");
    expect((await ask(Buffer.from("naïve", "latin1"))).stderr).toMatch(/not UTF-8/);
    expect((await ask("x".repeat(2 ** 21))).stderr).toMatch(/at most 1 MiB/);
  });
});

/** A shell in a real terminal, on a tmux server of its own. */
function openTerminal(home) {
  const tmux = (...args: string[]) =>
    execFileSync(TMUX, ["-u", "-f", "/dev/null", "-S", `${home.base}/viewer.sock`, ...args], {
      env: home.env,
      cwd: home.cwd,
      encoding: "utf8",
    });
  tmux("new-session", "-d", "-x", "120", "-y", "40", "sh");
  onTestFinished(() => void tmux("kill-server"));
  return {
    keys: (...keys: string[]) => tmux("send-keys", ...keys),
    shows: (text: string | RegExp) => eventually(() => expect(tmux("capture-pane", "-p")).toMatch(text)),
  };
}

describe("on a terminal", () => {
  test("attach shows the pane, holds a lease, and what is typed there is a turn", async () => {
    const home = await createHome();
    await home.run("a", "first");
    await home.answer("a");
    const terminal = openTerminal(home);
    terminal.keys("orcr agent attach a", "Enter");
    await terminal.shows("mock: first");
    expect((await home.get("a")).attached).toBe(true);
    terminal.keys("typed", "Enter");
    await eventually(async () =>
      expect((await home.turns("a"))[1]).toMatchObject({ source: "pane", response: "mock: typed" }),
    );
    terminal.keys("C-b", "d");
    await eventually(async () => expect((await home.get("a")).attached).toBe(false));
  });

  test("kill asks first, and a long wait shows progress", async () => {
    const home = await createHome();
    await home.run("a", "@hang");
    const terminal = openTerminal(home);
    terminal.keys("orcr agent kill a; orcr agent wait a", "Enter");
    await terminal.shows("Kill a? [y/N]");
    terminal.keys("Enter");
    await terminal.shows(/Nothing was killed.*\ds {2}a is working/s);
    terminal.keys("C-c");
    await terminal.shows(/\^C/);
    terminal.keys("clear; orcr agent kill a", "Enter");
    await terminal.shows(/^Kill a\? \[y\/N\]/);
    terminal.keys("y", "Enter");
    await terminal.shows("a killed");
  });

  test("-p - says that it waits for the keyboard", async () => {
    const terminal = openTerminal(await createHome());
    terminal.keys("orcr agent ask --name a -p -", "Enter");
    await terminal.shows("end it with Ctrl-D");
    terminal.keys("hello", "Enter", "C-d");
    await terminal.shows("mock: hello");
  });

  test("an answer's control sequences are shown, not obeyed", async () => {
    const home = await createHome();
    await home.run("a", String.raw`@run printf 'x\033[2Jy'`, "--permissions", "bypass");
    expect(await home.answer("a")).toContain("x\x1b[2Jy");
    const terminal = openTerminal(home);
    terminal.keys("orcr agent logs a --last-response", "Enter");
    await terminal.shows("x␛[2Jy");
  });
});

test("a prompt without -p, and a pattern whose agents have all ended, each get a way forward", async () => {
  const home = await createHome();
  expect((await home.orcr("agent", "ask", "--name", "a", "Why?")).stderr).toContain("Give the prompt with -p");
  expect((await home.orcr("agent", "wait", "batch/*")).stderr).toContain("orcr agent ls --all");
});

test.runIf(process.platform === "linux")(
  "doctor waits for a bubblewrap that falls silent before it fails",
  async () => {
    const home = await createHome();
    const program = "echo 'No permissions' >&2; exec >&- 2>&- 3>&- 4>&-; sleep 0.5; exit 1";
    writeFileSync(join(home.base, "bin/bwrap"), `#!/bin/sh\n${program}\n`, { mode: 0o755 });
    const { checks } = await home.json("doctor");
    expect(checks).toContainEqual({
      name: "sandbox",
      status: "warning",
      detail: expect.stringMatching(/No permissions/),
    });
  },
);
