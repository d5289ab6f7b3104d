// What the trail, `wait` and `doctor` say of the real programs.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { ensureProgram } from "../../../scripts/programs.mjs";
import { pending, tell, timesRun, trail } from "../../orcr/support/governance.js";
import { createHome, eventually } from "../../orcr/support/home.js";
import { permissionReply, save, shellHook } from "../providers/prepare.js";
import { followScript, startModel } from "../support/model-server.mjs";
import { scratchHome } from "../support/scratch-home.mjs";

async function setUp(env = {}) {
  const model = await startModel();
  onTestFinished(() => model.close());
  const home = await createHome({
    env: ({ base, cwd }) => ({ ...scratchHome(base, model, { trusted: [cwd] }), ...env }),
  });
  return { home, model };
}

test("a project's hooks show in the trail as hooks, and a prompt that they refuse fails the wait", async () => {
  const { home } = await setUp();
  const decide = join(home.cwd, "decide");
  const hooks = {
    PermissionRequest: shellHook({
      "*slow*": `until [ -e ${decide} ]; do sleep 0.1; done; ${permissionReply("allow")}`,
      "*": permissionReply("allow"),
    }),
    UserPromptSubmit: shellHook({ "*secret*": "echo No secrets >&2; exit 2" }),
  };
  save(join(home.cwd, ".claude/settings.json"), { hooks });
  await home.run("a", undefined, "-a", "claude");
  const approvers = async () => (await trail(home)).filter((entry) => / (hook|pane|program|owner)$/.test(entry));
  await tell(home, "a", "@escalate echo ran >> quick");
  await eventually(async () => expect(await approvers()).toEqual([expect.stringMatching(/approved hook$/)]));

  // While the command runs, Claude Code has not yet said who allowed it, and nobody else can decide.
  await home.call("agent.send", {
    target: "a",
    prompt: "@escalate echo ran >> slow; until [ -e go ]; do sleep 0.1; done",
  });
  const [{ id }] = await pending(home);
  save(decide, "");
  await pending(home, 0);
  expect(await home.get("a")).toMatchObject({ status: "working", approval_id: null });
  expect((await home.attempt("approval", "deny", id)).error.message).toContain("already been answered");
  save(join(home.cwd, "go"), "");
  await home.answer("a");
  await eventually(async () =>
    expect(await approvers()).toEqual(Array(2).fill(expect.stringMatching(/approved hook$/))),
  );
  expect([timesRun(home, "quick"), timesRun(home, "slow")]).toEqual([1, 1]);

  await home.call("agent.send", { target: "a", prompt: "a secret" });
  const { code, result } = await home.attempt("agent", "wait", "a");
  expect([code, result.targets[0]]).toMatchObject([
    5,
    { reason: "refused", error: expect.stringContaining("No secrets") },
  ]);
});

test("Codex's question keeps an agent that would end with its answer, until it is answered", async () => {
  const { home, model } = await setUp();
  const call = { name: "request_user_input_async", input: { questions: [{ title: "Which one?" }] } };
  const replies = [{ call }, { text: "I have asked." }, { text: "That one, then." }];
  model.respond = () => replies.shift();
  const { uuid } = await home.run("a", "choose", "-a", "codex", "--gc", "immediate");
  const [waited] = (await home.attempt("agent", "wait", "a")).result.targets;
  expect(waited).toMatchObject({ reason: "blocked:question", blocked_detail: expect.stringContaining("Which one?") });
  expect(await tell(home, uuid, "The first")).toBe("That one, then.");
});

describe.each(["claude", "codex"])("%s", (provider) => {
  test("a wait fails for a turn with no answer, tokens outlive a kill and a prune, and an approved secret does not", async () => {
    const { home, model } = await setUp();
    const heard = join(home.base, "heard");
    home.configure({ notify: { command: ["/bin/sh", "-c", `cat >> ${heard}`] } });
    const secret = "tok_5f1c09e7aa";
    const spent = async () => (await home.call("usage.sum")).total.input;
    const waited = async () => {
      const { code, result } = await home.attempt("agent", "wait", "a");
      return [code, result.targets[0].reason];
    };
    const hangAfterOneRequest = async (total: number) => {
      await home.call("agent.send", { target: "a", prompt: "@run echo\n@hang" });
      await eventually(async () => expect(await spent()).toBe(total));
    };

    await home.run("a", `@escalate echo ${secret}`, "-a", provider);
    const [{ id }] = await pending(home);
    await eventually(() => expect(JSON.parse(readFileSync(heard, "utf8")).agent.approval_id).toBe(id));
    await home.json("approval", "approve", id);
    expect(await home.answer("a")).toContain(secret);

    await hangAfterOneRequest(300);
    await home.json("agent", "interrupt", "a");
    expect(await waited()).toEqual([5, "interrupted"]);

    model.respond = () => ({ text: " " });
    await home.call("agent.send", { target: "a", prompt: "say nothing" });
    expect(await waited()).toEqual([5, "unanswered"]);

    model.respond = followScript;
    const total = (await spent()) + 100;
    await hangAfterOneRequest(total);
    await home.json("agent", "kill", "a");
    await home.json("prune", "--older-than", "1ms", "--audit");
    expect(await spent()).toBe(total);
    const holdsSecret = (file: string) =>
      statSync(file, { throwIfNoEntry: false })?.isFile() && readFileSync(file).includes(secret);
    const files = readdirSync(home.root, { recursive: true }).map((name) => join(home.root, name));
    expect(files.filter(holdsSecret)).toEqual([]);
  });

  test("one that is stuck on its usage limit gives up its slot, and its end spares the next, with processes read by ps", async () => {
    const { home } = await setUp({ ORCR_PS: ensureProgram("ps", { conda: "procps-ng", apt: "procps" }) });
    const timings = { idle_after: "100ms", kill_after: "100ms", gc_tick: "100ms" };
    home.configure({ timings, concurrency: { max: 2 } });
    await home.run("first", undefined, "-a", provider, "--gc", "never");
    await home.until("first", "idle");
    await home.run("limited", "@fail limit", "-a", provider);
    await home.run("queued", "hello", "-a", provider, "--gc", "never");
    expect(await home.answer("queued")).toBe("mock: hello");
    expect(await home.get("limited")).toMatchObject({
      exit_reason: "reaped",
      error: expect.stringMatching(/429|usage limit/),
    });
    await home.json("agent", "kill", "first");
    expect(await tell(home, "queued", "still there")).toBe("mock: still there");
  });
});

test.each(["claude", "codex", "opencode", "pi"])(
  "%s can call orcr's tools at its very first prompt",
  async (provider) => {
    const { home } = await setUp();
    const { response } = await home.json("agent", "ask", "--name", "a", "-a", provider, "-p", "@mcp orcr agent_ls {}");
    expect(response.text).toContain('"path":"a"');
  },
);

test("an answer of 20 MB from Claude Code is read whole", async () => {
  const { home, model } = await setUp();
  const text = `${`${"word ".repeat(200_000)}ü\n\n`.repeat(20)}end`;
  model.respond = () => ({ text });
  const { stdout } = await home.orcr("agent", "ask", "--name", "a", "-a", "claude", "-p", "hello");
  expect(stdout === `${text}\n`).toBe(true);
  expect((await home.orcr("agent", "logs", "a")).stdout.includes(text)).toBe(true);
});

test("a screen that orcr does not know fails the start in time, and is shown", async () => {
  const { home } = await setUp();
  home.configure({ timings: { max_starting: "10s" } });
  // The flag beats orcr's own setting.
  await home.run("a", "hello", "-a", "claude", "--", "--ax-screen-reader");
  expect(await home.until("a", "ended")).toMatchObject({
    exit_reason: "failed",
    error: expect.stringContaining("max_starting"),
    last_screen: expect.stringContaining("Claude Code"),
  });
});

test("the versions that doctor calls tested are the ones that these tests run", async () => {
  const { checks } = await (await setUp()).home.json("doctor");
  for (const name of ["claude", "codex", "opencode", "pi"]) {
    expect(checks.find((check) => check.name === name).detail).toMatch(/version (\S+) \(tested: \1\)$/);
  }
});
