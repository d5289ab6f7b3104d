// What Claude Code and Codex both have: a trust dialog, streamed answers, and commands that go on in the background.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setUp } from "../../orcr/providers/agent.js";
import { eventually } from "../../orcr/terminals/suite.js";
import { prepare, prepareUntrusted } from "./prepare.js";

export function sharedCases(name) {
  test("a trust dialog blocks until it is answered, and then the prompt is delivered", async () => {
    const { launch, model } = await setUp(name, prepareUntrusted);
    const agent = await launch();
    const delivered = agent.send("hello");
    expect(await agent.next("blocked")).toMatchObject({ kind: "trust", takesPrompts: false });
    expect([agent.all("ready"), model.requests]).toEqual([[], []]);
    await eventually(async () => {
      const screen = await agent.screen();
      if (/Trust this folder/.test(screen)) agent.keys(/❯ No/.test(screen) ? "End" : "Enter");
      await eventually(() => expect(agent.all("ready")).toHaveLength(1), 1000);
    });
    await delivered;
    expect((await agent.next("turn_closed")).text).toBe("mock: hello");
    expect(model.prompts).toHaveLength(1);
  });

  test("with trust given, nothing blocks; the model is passed on; a raw command is run as one", async () => {
    const { start, model, root } = await setUp(name, prepareUntrusted);
    // A folder with this name wraps on screen, and needs quoting everywhere.
    const cwd = join(root, `it's a "deep" $folder.${"x".repeat(150)}`);
    execFileSync("git", ["init", "-q", cwd]);
    const agent = await start({ cwd, trust: true, model: "some-new-model", effort: "low" });
    expect((await agent.ask("hello")).usage).toMatchObject([{ model: "some-new-model" }]);
    expect(agent.all("blocked")).toEqual([]);

    await agent.send("/clear", { raw: true });
    expect((await agent.next("turn_closed")).text).toBe("");
    expect((await agent.ask("afresh")).text).toBe("mock: afresh");
    expect(JSON.stringify(model.requests.at(-1).body)).not.toContain("mock: hello");
    expect(agent.all("session")).toHaveLength(2);
  });

  test.each(["a subfolder", "a worktree"])("%s of a repository blocks as trust, unless that is given", async (kind) => {
    const { launch, start, root, env, cwd: repository } = await setUp(name, prepareUntrusted);
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: repository, env });
    const cwd = kind === "a worktree" ? join(root, "tree") : join(repository, "inner");
    mkdirSync(cwd);
    git("init", "-q");
    git("commit", "-qm", "First", "--allow-empty");
    if (kind === "a worktree") git("worktree", "add", "-q", cwd);

    const untrusting = await launch({ cwd });
    expect((await untrusting.next("blocked")).kind).toBe("trust");
    await untrusting.session.stop({ graceMs: 0 });
    const agent = await start({ cwd, trust: true });
    expect((await agent.ask("hello")).text).toBe("mock: hello");
    expect(agent.all("blocked")).toEqual([]);
  });

  test("an answer that is still streaming in counts as work, even under a draft", async () => {
    const { start, model } = await setUp(name, prepare);
    let finish = () => {};
    const finished = new Promise<void>((resolve) => (finish = resolve));
    const text = "One.\n\nTwo.\n\nThree.\n\nFour.\n\nThe end.";
    model.respond = () => ({ text, pace: (event) => JSON.stringify(event).includes("Four.") && finished });
    const agent = await start();
    await agent.send("hello");
    await agent.shows(/One\./);
    agent.keys("a draft");
    await agent.shows(/a draft/);
    await eventually(async () => expect((await agent.session.observer.observe()).activity).toBe("working"));
    finish();
    expect((await agent.next("turn_closed")).text).toBe(text);
  });

  test("a background shell does not hold the turn open, and 300 KB of prompt arrive whole", async () => {
    const { start, model } = await setUp(name, prepare);
    const agent = await start({ permissions: "bypass" });
    expect((await agent.ask("@background sleep 600\n@say left running")).text).toBe("left running");
    const prompt = `@say got it\n${"\tindented line ü\n".repeat(17_000)}end`;
    expect((await agent.ask(prompt)).text).toBe("got it");
    expect(model.prompts.at(-1).trim() === prompt).toBe(true);
  });
}
