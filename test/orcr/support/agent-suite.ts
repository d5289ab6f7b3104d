// What the orcr command must do with any provider. The mock provider and the mock model follow the same `@` lines.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { eventually, isAlive, type TestHome } from "./home.js";

export interface Rig {
  /** A home whose default provider is the one under test, and whose working folder is trusted. */
  home: TestHome;
  /** Each prompt, once for each time that it reached the model. */
  received(): Promise<string[]>;
  /** The provider arguments, if any, that raise a trust dialog in a new folder. */
  trustDialogArgs: string[];
}

const BYPASS = ["--permissions", "bypass"];

function unknownRepository(home: TestHome) {
  const folder = join(home.base, "unknown");
  execFileSync("git", ["init", "-q", folder], { env: home.env });
  return folder;
}

export function describeAgents(provider: string, setUp: () => Promise<Rig>) {
  const reached = (rig: Rig, prompt: string) => eventually(async () => expect(await rig.received()).toContain(prompt));

  describe(`orcr agent, on ${provider}`, () => {
    test("ask prints the answer, and leaves no pane behind", async () => {
      const { home, received } = await setUp();
      expect(await home.orcr("agent", "ask", "--name", "fix", "-p", "What is wrong?")).toEqual({
        code: 0,
        stdout: "mock: What is wrong?\n",
        stderr: "",
      });
      expect(await received()).toEqual(["What is wrong?"]);
      await eventually(async () => expect(await home.panes()).toEqual([]));
      expect(await home.get("fix")).toMatchObject({ agent: provider, status: "ended", exit_reason: "completed" });
      expect((await home.turns("fix"))[0].usage[0].output).toBeGreaterThan(0);
    });

    test("prompts sent to a busy agent each get a turn, in order", async () => {
      const { home, received } = await setUp();
      const prompts = ["@sleep 700\n@say slow", "two", "three"];
      await home.run("a", prompts[0]);
      for (const prompt of prompts.slice(1)) await home.call("agent.send", { target: "a", prompt });
      expect((await home.orcr("agent", "wait", "a")).stdout).toBe("a turn_complete\n");
      expect((await home.turns("a")).map(({ response }) => response)).toEqual(["slow", "mock: two", "mock: three"]);
      expect(await received()).toEqual(prompts);
    });

    test("a prompt is text, whatever it looks like", async () => {
      const { home, received } = await setUp();
      const lines = Array.from({ length: 60 }, (_, i) => `line ${i}: "é" $(touch executed) 🙂;`).join("\n");
      const prompts = ["!touch executed", "/clear", "--help", "exit", "ends in \\", "ends in $HOME", lines];
      await home.run("a", undefined, ...BYPASS);
      for (const prompt of prompts) await home.json("agent", "send", "a", "-p", prompt);
      await home.answer("a");
      expect(await received()).toEqual(prompts);

      await home.json("agent", "send", "a", "-p", "before\x1b[201~\r!touch executed\rafter");
      expect(await home.answer("a")).toMatch(/^mock: before.*\[201~\s+!touch executed\s+after$/s);
      expect(await received()).toHaveLength(prompts.length + 1);
      expect(existsSync(join(home.cwd, "executed"))).toBe(false);
    });

    test("--steer reaches an agent in the middle of its turn", async () => {
      const rig = await setUp();
      const { home } = rig;
      const held = "@run until [ -e go ]; do touch held; sleep 0.1; done";
      await home.run("a", held, ...BYPASS);
      await eventually(() => expect(existsSync(join(home.cwd, "held"))).toBe(true));
      await home.json("agent", "send", "a", "--steer", "change of plan");
      // Codex takes it up when it stops waiting for the command, and may then finish at once.
      await eventually(async () => expect((await home.get("a")).pending_prompts).toBe(0));
      writeFileSync(join(home.cwd, "go"), "");
      await home.answer("a");
      expect(await home.turns("a")).toMatchObject([
        { prompt: held, state: "completed" },
        { prompt: "change of plan", state: "steered" },
      ]);
      expect((await rig.received()).filter((prompt) => prompt.includes("change of plan"))).toHaveLength(1);
    });

    test("interrupt ends the turn with no answer, and the agent carries on", async () => {
      const rig = await setUp();
      const { home } = rig;
      await home.run("a", "first");
      await home.answer("a");
      await home.json("agent", "send", "a", "@hang");
      await reached(rig, "@hang");
      await home.json("agent", "interrupt", "a");
      const { code, result } = await home.attempt("agent", "wait", "a");
      expect([code, result.targets[0].reason]).toEqual([5, "interrupted"]);
      expect((await home.attempt("agent", "logs", "a", "--last-response")).error.code).toBe("transcript_unavailable");
      await home.json("agent", "send", "a", "third");
      expect(await home.answer("a")).toBe("mock: third");
    });

    test("a model service that keeps failing blocks the agent with the right kind, until the next prompt", async () => {
      const { home } = await setUp();
      await home.run("a");
      for (const kind of ["login", "limit", "error"]) {
        await home.json("agent", "send", "a", `@fail ${kind}`);
        expect(await home.orcr("agent", "wait", "a")).toMatchObject({ code: 4, stdout: `a blocked:${kind}\n` });
      }
      await home.json("agent", "send", "a", "@say back");
      expect(await home.answer("a")).toBe("back");
    });

    test("a trust dialog shows as blocked, and the prompt is delivered once it is cleared", async () => {
      const { home, received, trustDialogArgs } = await setUp();
      const folder = unknownRepository(home);
      const { uuid } = await home.run("a", "hello", "--cwd", folder, "--", ...trustDialogArgs);
      expect(await home.orcr("agent", "wait", "a")).toMatchObject({ code: 4, stdout: "a blocked:trust\n" });
      expect(await received()).toEqual([]);
      // A dialog ignores keys in its first moments, so each one is chosen by what the screen shows.
      await eventually(async () => {
        const screen = await home.tmux("capture-pane", "-p", "-t", uuid);
        if (/Trust this folder/.test(screen))
          await home.tmux("send-keys", "-t", uuid, /❯ No/.test(screen) ? "End" : "Enter");
        await eventually(async () => expect((await home.get("a")).status).not.toBe("blocked"), 1000);
      });
      await home.until("a", "idle");
      expect(await received()).toEqual(["hello"]);
    });

    test("--trust raises no dialog", async () => {
      const { home } = await setUp();
      const folder = unknownRepository(home);
      const asked = await home.orcr("agent", "ask", "--name", "a", "-p", "hello", "--cwd", folder, "--trust");
      expect(asked.stdout).toBe("mock: hello\n");
    });

    test("a turn that ends while the server is dead is found by the next one", async () => {
      const { home, received } = await setUp();
      const held = "@run until [ -e go ]; do touch held; sleep 0.1; done; touch done\n@say finished";
      await home.run("a", held, ...BYPASS);
      await home.json("agent", "send", "a", "queued behind it");
      await eventually(() => expect(existsSync(join(home.cwd, "held"))).toBe(true));
      await home.killServer();
      writeFileSync(join(home.cwd, "go"), "");
      await eventually(() => expect(existsSync(join(home.cwd, "done"))).toBe(true));

      await home.answer("a");
      expect((await home.turns("a")).map(({ response }) => response)).toEqual(["finished", "mock: queued behind it"]);
      expect(await received()).toEqual([held, "queued behind it"]);
    });

    test("ask survives a stop of the server", async () => {
      const rig = await setUp();
      const asking = rig.home.start(["agent", "ask", "--name", "a", "-p", "@sleep 1500\n@say still here"]);
      await reached(rig, "@sleep 1500\n@say still here");
      await rig.home.json("server", "stop");
      expect(await asking.done).toMatchObject({ code: 0, stdout: "still here\n" });
    });

    test("kill ends a detached child that ignores SIGHUP, and spares a sibling's", async () => {
      const { home } = await setUp();
      writeFileSync(
        join(home.cwd, "daemon.cjs"),
        `const script = 'trap "" HUP TERM; while :; do sleep 1; done';
         const child = require("node:child_process").spawn("sh", ["-c", script], { detached: true, stdio: "ignore" });
         require("node:fs").writeFileSync(process.env.ORCR_PATH, String(child.pid));
         child.unref();`,
      );
      for (const name of ["a", "b"]) await home.run(name, "@run node daemon.cjs", ...BYPASS);
      await home.json("agent", "wait", "a", "b");
      const pids = ["a", "b"].map((name) => Number(readFileSync(join(home.cwd, name), "utf8")));
      expect(pids.map(isAlive)).toEqual([true, true]);
      await home.json("agent", "kill", "a");
      expect(pids.map(isAlive)).toEqual([false, true]);
      expect(await home.panes()).toEqual([(await home.until("b", "idle")).uuid]);
    });
  });
}
