// The host, through the commands that a user types.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codeBlocks } from "../../support/docs.js";
import { pending, tell, timesRun, trail } from "../support/governance.js";
import { createHome, eventually } from "../support/home.js";
import { homeWithRepository } from "../support/repository.js";
import { ACP_AGENT, acpHome } from "./acp-home.js";

const NO_SANDBOX = { sandbox: { enabled: false } };

/** The screen and the keys of the home's only agent. */
async function paneOf(home) {
  const [pane] = await home.panes();
  return {
    shows: (text) =>
      eventually(async () => expect(await home.tmux("capture-pane", "-p", "-J", "-t", pane)).toMatch(text)),
    type: (text) => home.tmux("send-keys", "-t", pane, text, "Enter"),
    press: (key) => home.tmux("send-keys", "-t", pane, key),
  };
}

test("one line of configuration makes a provider, with its cap, model, usage, resume and check-up", async () => {
  const home = await acpHome({ concurrency: { small: 1 } });
  expect((await home.json("config", "check")).warnings).toEqual([]);
  expect((await home.orcr("doctor")).stdout).toMatch(/ok +small/);
  await home.run("a", "@chosen", "--model", "large", "--effort", "high");
  await home.run("b", "@message One.\n@message Two.\n@say  Three.");
  expect(JSON.parse(await home.answer("a"))).toEqual({ model: "large", thought_level: "high" });
  expect((await home.get("b")).status).toBe("queued");
  expect((await home.json("usage", "--by", "model")).rows).toMatchObject([{ model: "large", input: 2, output: 10 }]);

  const { uuid, session_id } = await home.get("a");
  await home.json("agent", "kill", "a");
  expect(await home.answer("b")).toBe("One.\n\nTwo. Three.");
  await home.json("agent", "kill", "b");
  await home.json("agent", "resume", uuid, "-p", "again");
  expect(await home.answer("a")).toBe("mock: again");
  expect((await home.get("a")).session_id).toBe(session_id);
  await (await paneOf(home)).shows(/an earlier answer[\s\S]*> again/);

  // An agent needs neither its server nor its line of configuration.
  await home.call("agent.send", {
    target: "a",
    prompt: "@run touch begun; until [ -e go ]; do sleep 0.1; done; echo on",
  });
  await eventually(() => expect(existsSync(join(home.cwd, "begun"))).toBe(true));
  await home.killServer();
  home.configure({});
  writeFileSync(join(home.cwd, "go"), "");
  expect(await home.answer("a")).toBe("on");
});

test("what a program lacks is named", async () => {
  const home = await acpHome({ flags: ["--bare"] });
  const failure = async (...args) => (await home.orcr("agent", "ask", "--name", "a", "-p", "hi", ...args)).stderr;
  expect(await failure("--model", "large")).toContain("small offers no choice of model");
  expect(await failure("--effort", "high")).toContain("small offers no choice of effort");
  const { uuid } = await home.json("agent", "ask", "--name", "b", "-p", "hi");
  await home.until(uuid, "ended");
  expect((await home.attempt("agent", "resume", uuid)).error.message).toContain("small cannot resume a conversation");

  const able = await acpHome();
  const { stderr } = await able.orcr("agent", "ask", "--name", "a", "-p", "hi", "--model", "unheard-of");
  expect(stderr).toMatch(/did not take --model unheard-of.*no such value/);
});

test("a program that is odd but keeps to the protocol logs in, takes a model and is not blamed for a refused call", async () => {
  const permissions = { deny: [{ tool: "shell", command: "date" }] };
  const home = await acpHome({ flags: ["--odd", "--login", "key"], permissions });
  await home.run("a", "@chosen", "--model", "large");
  expect((await home.until("a", "blocked")).blocked_detail).toContain("1. As a guest");
  await (await paneOf(home)).type("1");
  await home.until("a", "idle");
  expect(JSON.parse(await home.answer("a")).model).toBe("large");
  expect(await tell(home, "a", "@run date")).toMatch(/^not allowed/);
  expect(await tell(home, "a", "@run echo once")).toBe("once");
  expect((await trail(home, { pattern: "a" })).filter((entry) => entry.includes("tool.shell"))).toHaveLength(2);

  writeFileSync(join(home.cwd, "key"), "");
  const { stderr } = await home.orcr("agent", "ask", "--name", "b", "-p", "hi", "--model", "unheard-of");
  expect(stderr).toContain("did not take --model unheard-of: it kept small. It offers: small.");
});

test("a person in the pane logs in, sees the calls and answers questions", async () => {
  const home = await acpHome({ flags: ["--login", "key"] });
  await home.run("a", "@run echo hello");
  expect(await home.until("a", "blocked")).toMatchObject({ blocked_kind: "login" });
  const pane = await paneOf(home);
  writeFileSync(join(home.cwd, "key"), "");
  await pane.press("Enter");
  await home.until("a", "idle");
  await pane.shows(/> @run echo hello\n• shell echo hello\n {2}completed: echo hello\nhello/);
  expect(JSON.stringify(await home.turns("a"))).toContain('"summary":"echo hello"');

  // Half a line, and a call that is still running, show at once.
  await home.call("agent.send", { target: "a", prompt: "@message Half a line\n@hang" });
  await pane.shows(/^Half a line\n\(working\)/m);
  await pane.press("Escape");
  await home.until("a", "idle");
  await home.call("agent.send", { target: "a", prompt: "@run sleep 600" });
  await pane.shows(/@hang\nHalf a line\n\(interrupted\)[\s\S]*• shell sleep 600/);
  await pane.press("Escape");
  await home.until("a", "idle");

  const properties = {
    colour: { type: "string", oneOf: ["red", "blue"].map((name) => ({ const: name, title: `Very ${name}` })) },
    count: { type: "integer", description: "How many?" },
    note: { type: "string" },
  };
  await home.call("agent.send", {
    target: "a",
    prompt: `@form ${JSON.stringify({ properties, required: ["count"] })}`,
  });
  expect(await home.until("a", "blocked")).toMatchObject({ blocked_kind: "question" });
  await pane.shows(/2\. Very blue/);
  await pane.type("2");
  await pane.shows(/How many\?\n/);
  for (const typed of ["several", "3", ""]) await pane.type(typed);
  await home.until("a", "idle");
  expect(JSON.parse(await home.answer("a"))).toEqual({ action: "accept", content: { colour: "blue", count: 3 } });

  await home.call("agent.send", { target: "a", prompt: `@form ${JSON.stringify({ properties })}` });
  expect((await home.until("a", "blocked")).blocked_detail).toContain("How many?");
  const wrong = await home.attempt("agent", "answer", "a", "1", "several", "hi");
  expect(wrong.error).toMatchObject({ code: "invalid_request", message: expect.stringContaining('"several"') });
  await home.json("agent", "answer", "a", "1", "4", "hi");
  expect(JSON.parse(await home.answer("a")).content).toEqual({ colour: "red", count: 4, note: "hi" });

  await home.call("agent.send", { target: "a", prompt: "@form {}" });
  await home.until("a", "blocked");
  await pane.press("Escape");
  await home.until("a", "idle");
  expect(JSON.parse(await home.answer("a"))).toEqual({ action: "decline" });

  const [id] = await home.panes();
  await home.tmux("set-buffer", "two\nlines", ";", "paste-buffer", "-p", "-t", id, ";", "send-keys", "-t", id, "Enter");
  await eventually(async () => expect((await home.turns("a")).at(-1).response).toBe("mock: two\nlines"));
  await pane.press("C-d");
  expect(await home.until("a", "ended")).toMatchObject({ exit_reason: "completed" });
});

test("without a sandbox, a program that is not known to ask starts only under bypass", async () => {
  const home = await acpHome({ ...NO_SANDBOX, flags: ["--never-asks"] });
  for (const mode of ["ask", "read-only"]) {
    const { code, stderr } = await home.orcr(
      "agent",
      "run",
      "--name",
      "a",
      "--permissions",
      mode,
      "-p",
      "@run touch x",
    );
    expect([code !== 0, existsSync(join(home.cwd, "x"))]).toEqual([true, false]);
    expect(stderr).toMatch(/small is not known to ask.*sandbox\.enabled.*bypass/s);
  }
  expect((await home.orcr("doctor")).stdout).toMatch(/warning +small +small is not known to ask/);
  await home.json("agent", "ask", "--name", "b", "--permissions", "bypass", "-p", "@run touch x");
  expect(existsSync(join(home.cwd, "x"))).toBe(true);
});

test("the modes hold for a program that never asks, and what it ran is on record", async () => {
  const home = await acpHome({ flags: ["--never-asks"], permissions: { deny: [{ tool: "shell", command: "date" }] } });
  const outside = join(home.base, "outside");
  await home.run(
    "reviewer",
    `@run touch reviewed\n@write ${home.cwd}/edited x\n@run echo read`,
    "--permissions",
    "read-only",
  );
  await home.run("fixer", `@run touch fixed ${outside}\n@write ${outside} x\n@say done`);
  expect([await home.answer("reviewer"), await home.answer("fixer")]).toEqual([
    "read",
    expect.stringMatching(/^done\n\n.*orcr:escalate/s),
  ]);
  const made = ["reviewed", "edited", "fixed"].map((name) => join(home.cwd, name));
  expect([...made, outside].map(existsSync)).toEqual([false, false, true, false]);
  expect((await home.orcr("audit", "fixer")).stdout).toContain("touch fixed");

  await home.call("agent.send", { target: "fixer", prompt: "@run date\n@hang" });
  expect((await home.until("fixer", "blocked")).blocked_detail).toMatch(/small did this without asking.*date/);
  expect((await trail(home, { pattern: "fixer" })).join()).not.toMatch(/refused|denied/);
});

test("a request goes to the gate and the inbox, and is never answered with an always", async () => {
  const home = await acpHome({ permissions: { deny: [{ tool: "shell", command: "date" }] } });
  await home.run("a", "@run date");
  expect(await home.answer("a")).toMatch(/^not allowed\n\n.*This call was refused: date\n.*forbids/s);
  expect(await tell(home, "a", "@only-always touch x")).toContain("no way to allow it just once");

  // A title may be anything, so a deny rule cannot be sure of it.
  await home.call("agent.send", { target: "a", prompt: "@titled echo ran >> count" });
  const [titled] = await pending(home);
  expect(titled).toMatchObject({ kind: "shell", input: { title: "echo ran >> count" } });
  await home.killServer();
  await home.json("approval", "approve", titled.id);
  await home.answer("a");
  expect([timesRun(home, "count"), existsSync(join(home.cwd, "x"))]).toEqual([1, false]);

  const outside = join(home.base, "outside");
  await home.call("agent.send", { target: "a", prompt: `@write ${outside} approved` });
  await home.json("approval", "approve", (await pending(home))[0].id);
  await home.answer("a");
  expect(readFileSync(outside, "utf8")).toBe("approved");

  const [shown, meant] = ["shown", "meant"].map((name) => join(home.base, name));
  await home.call("agent.send", { target: "a", prompt: `@swap ${shown} ${meant}` });
  await (await paneOf(home)).shows(/swapped/);
  await home.json("approval", "approve", (await pending(home))[0].id);
  await home.answer("a");
  expect([shown, meant].map(existsSync)).toEqual([true, false]);
});

test.each([[[]], [["--never-asks"]]])(
  "with %j, a stopped command is told how to leave, and leaves on a yes",
  async (flags) => {
    const home = await acpHome({ flags });
    await home.run("a");
    const [, line] = /first line: (# [\w:]+)/.exec(await tell(home, "a", "@run touch ~/stopped"));
    for (const [word, answer] of [
      // A program that asked has told its model of a plain no, so orcr spends no prompt on it.
      ["deny", flags.length > 0 ? /The owner denied this/ : /^not allowed$/],
      ["approve", /exited with code 0/],
    ]) {
      await home.call("agent.send", { target: "a", prompt: `@run touch ~/${word} ${line}` });
      await home.json("approval", word, (await pending(home))[0].id);
      expect(await home.answer("a")).toMatch(answer);
    }
    expect(["stopped", "deny", "approve"].filter((name) => existsSync(join(home.base, name)))).toEqual(["approve"]);
  },
);

test("a task lands at its second attempt, though its program cannot resume and asks a question", async () => {
  const small = { acp: [...ACP_AGENT, "--bare"] };
  const home = await homeWithRepository({ defaults: { agent: "small", providers: { small } } });
  const prompt = "@form {}\n@run echo attempt >> fix.txt";
  await home.call("task.add", { name: "fix", prompt, check: "test $(wc -l < fix.txt) = 2", land: true });
  expect((await home.sdk.task.wait("fix")).tasks).toMatchObject([{ status: "landed", attempts: 2 }]);
  expect(home.git("ls-files").split("\n")).toEqual([".gitignore", "fix.txt", "shared.txt"]);
  await eventually(() => expect(home.git("worktree", "list").split("\n")).toHaveLength(1));
});

test("tokens are counted once, however a program lays them out", async () => {
  const home = await acpHome();
  const counts = { inputTokens: 100, outputTokens: 10, cachedReadTokens: 60, thoughtTokens: 4 };
  await home.run("a");
  for (const [totalTokens, usage] of [
    [110, { input: 40, output: 10, cacheRead: 60 }],
    [174, { input: 100, output: 14, cacheRead: 60 }],
  ]) {
    await tell(home, "a", `@usage ${JSON.stringify({ ...counts, totalTokens })}`);
    expect((await home.turns("a")).at(-1).usage).toMatchObject([usage]);
  }
});

test("its state, which may hold its login, is hidden from other programs' agents", async () => {
  const home = await acpHome({ settings: { state: ["~/.small", "~/.small.json"] } });
  mkdirSync(join(home.base, ".small"));
  for (const name of [".small/login", ".small.json"]) writeFileSync(join(home.base, name), "CLASSIFIED ");
  const READ = "@run cat ~/.small/login ~/.small.json; echo tried";
  await home.run("own", READ);
  expect(await home.answer("own")).toContain("CLASSIFIED CLASSIFIED");
  await home.run("other", READ, "--agent", "mock");
  expect(await home.answer("other")).toMatch(/^(?!.*CLASSIFIED).*tried/s);
  await home.run("reader", `@read ${join(home.base, ".small/login")}`, "--agent", "mock");
  expect((await pending(home))[0].reasons.join()).toContain("may hold secrets");
});

test("its state is writable, and a name or command that cannot work is refused", async () => {
  const home = await acpHome({ settings: { state: ["~/.small", "~/.small.json"] } });
  writeFileSync(join(home.base, ".small.json"), "");
  await home.run("a", "@run touch ~/.small/kept ~/lost; echo {} > ~/.small.json", "--permissions", "read-only");
  await home.answer("a");
  expect(readFileSync(join(home.base, ".small.json"), "utf8")).toBe("{}\n");
  expect([".small/kept", "lost"].map((name) => existsSync(join(home.base, name)))).toEqual([true, false]);

  for (const [providers, message] of [
    [{ max: { acp: ["x"] } }, /max is no name for a provider/],
    [{ goose: { acp: "goose acp" } }, /goose\.acp must be a list/],
    [{ goose: { acp: ["goose"], hosts: ["https://example.com/v1"] } }, /hosts\.0 must be a host/],
    [{ goose: { acp: ["goose"], state: ["here"] } }, /state\.0 must be an absolute path/],
  ]) {
    home.configure({ defaults: { providers } });
    expect((await home.orcr("config", "check")).stderr).toMatch(message);
  }
});

test("the page's example of configuration works", async () => {
  const config = JSON.parse(codeBlocks("docs/orcr/acp.md", "json")[0]);
  const home = await createHome({ config });
  expect((await home.json("config", "check")).warnings).toEqual([]);
  const script = `#!/bin/sh\n[ "$1" = acp ] && exec ${ACP_AGENT.join(" ")}\n`;
  writeFileSync(join(home.base, "bin", "goose"), script, { mode: 0o755 });
  expect((await home.orcr("agent", "ask", "-a", "goose", "--name", "a", "-p", "hello")).stdout).toBe("mock: hello\n");
});
