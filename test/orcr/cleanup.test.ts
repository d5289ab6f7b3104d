import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createHome, eventually } from "./support/home.js";

const quick = { idle_after: "200ms", kill_after: "400ms", gc_tick: "50ms" };
const BYPASS = ["--permissions", "bypass"];

/** Lets clean-up take its whole course, by watching it reap an agent that nothing protects. */
async function fullCycle(home) {
  const { uuid } = (await home.call("agent.run", { name: "canary_{rand}", prompt: "hello" })).agent;
  expect((await home.until(uuid, "ended")).exit_reason).toBe("reaped");
}

describe("clean-up", () => {
  test("a parked agent keeps its pane, and a prompt unparks it", async () => {
    const home = await createHome({ config: { timings: { ...quick, kill_after: "1h" } } });
    await home.run("a", "one");
    await home.until("a", "parked");
    expect(await home.panes()).toHaveLength(1);
    expect((await home.json("agent", "send", "a", "two")).agent.status).toBe("working");
    expect(await home.answer("a")).toBe("mock: two");
  });

  test("auto reaps and keeps the answer, immediate ends at the answer, never does neither", async () => {
    const home = await createHome({ config: { timings: quick } });
    await home.run("never", "hello", "--gc", "never");
    await home.run("immediate", "hello", "--gc", "immediate");
    await home.run("auto", "hello");
    expect((await home.orcr("agent", "wait", "immediate")).stdout).toBe("immediate completed\n");
    await home.until("auto", "ended");
    expect(await home.orcr("agent", "wait", "auto")).toMatchObject({ code: 0, stdout: "auto reaped\n" });
    expect(await home.answer("auto")).toBe("mock: hello");
    await home.until("never", "idle");
    await eventually(async () => expect(await home.panes()).toHaveLength(1));
  });

  test("a turn whose subagent still works is not complete, and is never reaped", async () => {
    const integrations = { mock: { fast_turn_grace_ms: 1, idle_stable_ms: 1, transcript_settle_ms: 1 } };
    const home = await createHome({ config: { timings: quick, integrations } });
    await home.run("a", "@subagent 600000");
    await eventually(async () => expect(await home.turns("a")).toMatchObject([{ state: "working" }]));
    await fullCycle(home);
    expect((await home.get("a")).status).toBe("working");
  });

  test("an agent is left alone while a child of its own is active", async () => {
    const home = await createHome({ config: { timings: quick } });
    await home.run("parent", "@run orcr agent run --name child --gc never", ...BYPASS);
    await home.answer("parent");
    await fullCycle(home);
    expect((await home.get("parent")).status).toBe("idle");
    await home.json("agent", "kill", "child");
    await home.until("parent", "ended");
  });

  test("an attach lease protects an agent until its heartbeat stops", async () => {
    const home = await createHome({ config: { timings: { attach_lease_ttl: "1ms", gc_tick: "1h" } } });
    await home.run("a", undefined);
    await home.until("a", "idle");
    const { lease } = await home.call("agent.attach", { target: "a" });
    async function reload(timings) {
      home.configure({ timings });
      await home.call("server.reload");
    }
    const beat = () => home.call("agent.heartbeat", { target: "a", lease });

    await reload({ attach_lease_ttl: "1h", gc_tick: "1h" });
    await beat();
    await reload({ ...quick, attach_lease_ttl: "100ms" });
    await fullCycle(home);
    expect(await home.get("a")).toMatchObject({ status: "idle", attached: true });
    await beat();
    expect((await home.until("a", "ended")).exit_reason).toBe("reaped");
  });
});

describe("endings", () => {
  test("--timeout cuts an agent short, with exit code 5", async () => {
    const home = await createHome();
    expect(await home.attempt("agent", "ask", "--name", "a", "-p", "@hang", "--timeout", "1s")).toMatchObject({
      code: 5,
      error: { details: { exit_reason: "timeout" } },
    });
  });

  test("a timeout longer than a timer can hold does not fire at once", async () => {
    const home = await createHome();
    expect((await home.orcr("agent", "ask", "--name", "a", "-p", "hi", "--timeout", "90d")).stdout).toBe("mock: hi\n");
  });

  test("an agent that is not ready in time fails", async () => {
    const home = await createHome({ config: { timings: { max_starting: "500ms" } } });
    await home.run("a", "hello", "--", "--start-delay", "600000");
    expect(await home.until("a", "ended")).toMatchObject({
      exit_reason: "failed",
      error: expect.stringMatching(/max_starting/),
    });
    expect(await home.turns("a")).toMatchObject([{ state: "dropped" }]);
  });

  test("a crash keeps its exit code and last screen", async () => {
    const home = await createHome();
    await home.run("a", "@exit 3");
    expect(await home.orcr("agent", "wait", "a")).toMatchObject({ code: 5, stdout: "a failed\n" });
    expect(await home.get("a")).toMatchObject({ exit_code: 3, last_screen: expect.stringContaining("@exit 3") });
    expect((await home.orcr("agent", "logs", "a")).stdout).toContain("exited with code 3");
    await eventually(async () => expect(await home.panes()).toEqual([]));
  });

  test("an agent whose pane vanishes is lost", async () => {
    const home = await createHome();
    const { uuid } = await home.run("a", "@hang");
    await eventually(async () => expect(await home.turns("a")).toMatchObject([{ state: "working" }]));
    await home.tmux("kill-session", "-t", uuid);
    expect(await home.orcr("agent", "wait", "a")).toMatchObject({ code: 5, stdout: "a lost\n" });
  });

  test("--force cuts short the grace of an agent that will not exit", async () => {
    const home = await createHome({ config: { integrations: { mock: { shutdown_grace_ms: 600_000 } } } });
    await home.run("a", undefined, "--", "--ignore-exit");
    await home.until("a", "idle");
    const graceful = home.start(["agent", "kill", "a"]);
    await home.until("a", "ended");
    expect(await home.panes()).toHaveLength(1);
    await home.json("agent", "kill", "a", "--force");
    expect(await graceful.done).toMatchObject({ code: 0, stdout: "a killed\n" });
    expect(await home.panes()).toEqual([]);
  });

  test("killing the agent that started the server spares the server", async () => {
    const home = await createHome();
    const script = "@run until [ -e go ]; do touch held; sleep 0.05; done; orcr agent ask --name b -p @hang";
    await home.run("a", script, ...BYPASS);
    await eventually(() => expect(existsSync(join(home.cwd, "held"))).toBe(true));
    await home.killServer();
    writeFileSync(join(home.cwd, "go"), "");
    await eventually(async () => expect(await home.isRunning()).toBe(true));
    const { pid } = await home.call("server.status");
    await home.call("agent.kill", { targets: ["a"], force: true });
    expect((await home.call("server.status")).pid).toBe(pid);
  });
});
