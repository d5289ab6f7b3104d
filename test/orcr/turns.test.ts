import { describe, expect, test } from "vitest";
import { gateIn } from "./support/gate.js";
import { createHome, eventually } from "./support/home.js";

const took = ({ started_at, ended_at }) => Date.parse(ended_at) - Date.parse(started_at);

describe("the end of a turn", () => {
  test("gives this turn's answer when the transcript lags the stop signal", async () => {
    const home = await createHome();
    await home.run("a", "@say first");
    await home.answer("a");
    await home.json("agent", "send", "a", "@late-transcript 500\n@say second");
    expect(await home.answer("a")).toBe("second");
  });

  test("is the real end when a stop hook makes the agent carry on", async () => {
    const home = await createHome();
    const gate = gateIn(home);
    await home.run("a", `@early-stop 0\n@run ${gate.command}\n@say at last`, "--permissions", "bypass");
    await gate.reached();
    expect(await home.turns("a")).toMatchObject([{ state: "working" }]);
    gate.open();
    expect(await home.answer("a")).toBe("at last");
    expect(took((await home.turns("a"))[0])).toBeGreaterThan(0);
  });

  test("does not wait for a background shell", async () => {
    const home = await createHome();
    await home.run("a", "@background sleep 600\n@say started", "--permissions", "bypass");
    expect(await home.answer("a")).toBe("started");
  });

  test("comes from the tuning values when no signal does, and the next turn still works", async () => {
    const mock = { fast_turn_grace_ms: 100, idle_stable_ms: 300, transcript_settle_ms: 300 };
    const home = await createHome({ config: { integrations: { mock } } });
    await home.run("a", "@no-close\n@sleep 500\n@say unsignalled");
    expect(await home.answer("a")).toBe("unsignalled");
    await home.json("agent", "send", "a", "next");
    expect(await home.answer("a")).toBe("mock: next");
  });

  test.each(["idle_stable_ms", "transcript_settle_ms"])(
    "honours %s on a signalled turn once it is set",
    async (key) => {
      const home = await createHome({ config: { integrations: { mock: { [key]: 1500 } } } });
      await home.run("a", "hello");
      expect(await home.answer("a")).toBe("mock: hello");
      expect(took((await home.turns("a"))[0])).toBeGreaterThanOrEqual(1500);
    },
  );

  test("is transcript_unavailable when no new answer appears, never the last answer", async () => {
    const mock = {
      fast_turn_grace_ms: 0,
      idle_stable_ms: 0,
      transcript_settle_ms: 0,
      transcript_freshness_timeout_ms: 1500,
    };
    const home = await createHome({ config: { integrations: { mock } } });
    await home.run("a", "first");
    await home.answer("a");
    await home.json("agent", "send", "a", "@silent");
    expect(await home.orcr("agent", "wait", "a")).toMatchObject({ code: 5, stdout: "a unanswered\n" });
    expect(await home.attempt("agent", "logs", "a", "--last-response")).toMatchObject({
      code: 1,
      error: { code: "transcript_unavailable", details: { state: "unanswered" } },
    });
  });
});

describe("delivery", () => {
  test("carries a prompt of the largest size whole", async () => {
    const home = await createHome();
    const input = "0123456789abcde\n".repeat(2 ** 16).replace(/\n$/, "f");
    const { stdout } = await home.start(["agent", "ask", "--name", "a", "-p", "-"], { input }).done;
    expect(stdout === `mock: ${input}\n`).toBe(true);
  });

  test("--raw types a command, which starts no turn", async () => {
    const home = await createHome();
    await home.run("a");
    await home.json("agent", "send", "a", "--raw", "/compact");
    expect(await home.answer("a")).toBe("");
    await eventually(async () =>
      expect((await home.call("agent.screen", { target: "a" })).text).toContain("command: /compact"),
    );
  });

  test("submits once when the program drops the first Enter", async () => {
    const home = await createHome();
    await home.run("a", "one\ntwo\nthree", "--", "--drop-enter");
    expect(await home.answer("a")).toBe("mock: one\ntwo\nthree");
    expect(await home.turns("a")).toHaveLength(1);
  });

  test.each(["trust", "login"])("waits at a %s dialog, which shows as blocked, until it is cleared", async (kind) => {
    const home = await createHome();
    const asked = await home.attempt("agent", "ask", "--name", "a", "-p", "hello", "--", "--dialog", kind);
    expect(asked).toMatchObject({ code: 4, error: { code: "blocked", details: { blocked_kind: kind } } });
    expect(asked.error.message).toContain("orcr agent attach /a");
    await home.tmux("send-keys", "-t", asked.error.details.uuid, "Enter");
    await home.until("a", "ended");
    expect(await home.answer("a")).toBe("mock: hello");
  });

  test("never answers a permission dialog, even when steering", async () => {
    const home = await createHome();
    const gate = gateIn(home);
    const { uuid } = await home.run("a", `@escalate ${gate.command}`);
    expect((await home.until("a", "blocked")).blocked_kind).toBe("permission");
    await home.json("agent", "send", "a", "yes");
    await home.json("agent", "send", "a", "--steer", "y");
    expect(await home.get("a")).toMatchObject({ status: "blocked", pending_prompts: 2 });

    await home.tmux("send-keys", "-t", uuid, "Enter");
    // Were the turn to end first, the steer could join the next one.
    await eventually(async () => expect((await home.get("a")).pending_prompts).toBe(1));
    gate.open();
    await home.until("a", "idle");
    expect(await home.turns("a")).toMatchObject([
      { state: "completed" },
      { prompt: "y", state: "steered" },
      { prompt: "yes", response: "mock: yes" },
    ]);
  });
});

describe("wait", () => {
  test("returns when all its targets are settled at once", async () => {
    const home = await createHome();
    await home.run("t/a", "hello");
    await home.run("t/b", "@hang");
    await home.until("t/a", "idle");
    const waiting = home.start(["agent", "wait", "t/*"]);
    await home.json("agent", "send", "t/a", "@sleep 1500\n@say later");
    await eventually(async () => expect(await home.turns("t/b")).toMatchObject([{ state: "working" }]));
    await home.call("agent.interrupt", { target: "t/b" });
    expect(await waiting.done).toMatchObject({ code: 5, stdout: "t/a turn_complete\nt/b interrupted\n" });
    expect((await home.call("agent.lastResponse", { target: "t/a" })).response.text).toBe("later");
  });

  test("times out with exit code 3, and leaves the agent working", async () => {
    const home = await createHome();
    await home.run("a", "@hang");
    expect(await home.attempt("agent", "wait", "a", "--timeout", "200ms")).toMatchObject({
      code: 3,
      result: { all_ok: false, timed_out: true, targets: [{ path: "a", reason: "wait_timeout" }] },
    });
    await home.until("a", "working");
  });
});

test("logs --follow prints each turn once, and ends with the agent", async () => {
  const home = await createHome();
  await home.run("a", "one");
  const following = home.start(["agent", "logs", "a", "--follow"]);
  await eventually(() => expect(following.output.stdout).toContain("mock: one"));
  await home.killServer();
  await home.json("agent", "send", "a", "two");
  await home.answer("a");
  await home.json("agent", "kill", "a");
  expect(await following.done).toMatchObject({ code: 0, stdout: "> one\nmock: one\n\n> two\nmock: two\n\n" });
  expect((await home.orcr("agent", "logs", "a", "--tail", "1")).stdout).toBe("> two\nmock: two\n");
});

test("Ctrl-C during ask ends its agent", async () => {
  const home = await createHome();
  const asking = home.start(["agent", "ask", "--name", "a", "-p", "@hang"]);
  await home.until("a", "working");
  asking.child.kill("SIGINT");
  await asking.done;
  expect([asking.child.signalCode, (await home.get("a")).exit_reason]).toEqual(["SIGINT", "killed"]);
});
