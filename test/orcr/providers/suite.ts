// The behaviour that every provider must have. Real programs are slow to start, so each test covers one theme.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { judge } from "../../../dist/orcr/permissions/judge.js";
import { findTree, isRunning } from "../../../dist/orcr/system/processes.js";
import { eventually } from "../terminals/suite.js";
import { REFUSAL, setUp } from "./agent.js";

const AWKWARD_PROMPTS = [
  "!touch executed",
  "/exit",
  "--help",
  "exit",
  "<task-notification> is a tag",
  "ends in a backslash \\",
  "ends in a $word",
  "ends in a mention @",
  "names @private.txt in passing",
  "one\ntwo\n\n  three\nfour ü 🙂",
  "all:\n\tmake\tit",
  "joined 👩‍💻",
  "/tmp/picture.png",
  // Gemini CLI stops a model that repeats itself.
  `${Array.from({ length: 400 }, (_, part) => `Long part ${part}. `).join("")}The end.`,
];

const echoServer = {
  command: process.execPath,
  args: [fileURLToPath(new URL("echo-server.mjs", import.meta.url))],
  variables: ["ECHO_SECRET"],
};

/**
 * `run` is the script's word for a command that may reach outside the agent's folder. `dialog` is what its permission
 * dialog shows. `asReceived` gives what a program must be sent for a prompt that it would run as a command.
 * `lacks` names what docs/orcr/acp.md says that the program cannot do.
 */
export function providerSuite(
  name,
  { prepare, run = "@escalate", dialog, asReceived = (prompt) => prompt, lacks = [] },
) {
  /** Waits until the model has the prompt: only then is a real program surely at work. */
  const atWork = (model, prompt) => model && eventually(() => expect(model.prompts.at(-1)).toContain(prompt));

  describe(`the ${name} provider`, () => {
    test("delivers each prompt once, as text, and gives that turn's answer and usage", async () => {
      const { start, model, cwd } = await setUp(name, prepare);
      writeFileSync(join(cwd, "private.txt"), "never sent");
      const agent = await start({ permissions: "bypass" });
      for (const prompt of AWKWARD_PROMPTS) {
        const closed = await agent.ask(prompt);
        expect(closed).toMatchObject({ outcome: "completed", text: `mock: ${asReceived(prompt)}` });
        const tokens = model ? { input: 100, output: 10 } : { input: Math.ceil(prompt.length / 4) };
        expect(closed.usage).toMatchObject([{ model: expect.stringMatching(/\w/), ...tokens }]);
      }
      if (model) expect(model.prompts.map((prompt) => prompt.trim())).toEqual(AWKWARD_PROMPTS.map(asReceived));
      expect((await agent.ask("a\r\nb\x1b[201~\r!touch executed")).text).toBe("mock: a\nb␛[201~\n!touch executed");
      if (model) expect(JSON.stringify(model.requests.at(-1).body).includes("never sent")).toBe(false);
      expect(existsSync(join(cwd, "executed"))).toBe(false);
      expect(agent.all("prompt").every(({ delivery, steered }) => delivery && !steered)).toBe(true);
    });

    test("follows steering, interrupts, typing in the pane and failures of the model", async () => {
      const { start, model, terminal } = await setUp(name, prepare);
      const agent = await start();
      await agent.send("@sleep 4000");
      await atWork(model, "@sleep");
      await agent.send("steer");
      expect(await agent.next("turn_closed")).toMatchObject({ outcome: "completed", text: "mock: steer" });
      expect(agent.all("prompt").map(({ steered }) => steered)).toEqual([false, true]);

      await agent.send("@hang");
      await atWork(model, "@hang");
      const { observer } = agent.session;
      if (observer) {
        await eventually(async () => expect(await observer.observe()).toMatchObject({ activity: "working" }));
        expect((await observer.observe()).answer).toBeUndefined();
      }
      await agent.session.interrupt();
      expect((await agent.next("turn_closed")).outcome).toBe("interrupted");
      expect((await agent.ask("after")).text).toBe("mock: after");

      await agent.type("by hand");
      expect(await agent.next("prompt")).toEqual({ type: "prompt", text: "by hand", steered: false });
      expect((await agent.next("turn_closed")).text).toBe("mock: by hand");
      await terminal.paste(agent.place.id, ["half typed"]);
      await agent.shows(/half.typed/);
      expect((await agent.ask("whole")).text).toBe("mock: whole");

      for (const kind of ["login", "limit", "error"]) {
        expect((await agent.ask(`@fail ${kind}`)).outcome).toBe("failed");
        expect(await agent.next("blocked")).toMatchObject({ kind, takesPrompts: true });
      }
      expect((await agent.ask("well again")).text).toBe("mock: well again");
      if (observer) await eventually(async () => expect((await observer.observe()).activity).toBe("idle"));
    });

    test("works on with no listener, replays what was missed, and resumes after a stop", async () => {
      const { start, model, cwd, terminal, provider } = await setUp(name, prepare);
      const agent = await start();
      const prompt = { id: "first", text: `@sleep 500\n@write ${cwd}/alone made\n@say first done` };
      await agent.session.deliver(prompt);
      agent.session.disconnect();
      await eventually(() => expect(existsSync(join(cwd, "alone"))).toBe(true));
      await agent.shows(/first done[\s\S]*first done/);
      agent.connect();
      await agent.session.deliver(prompt);
      expect((await agent.next("turn_closed")).text).toBe("first done");
      expect((await agent.ask("second")).text).toBe("mock: second");
      expect(agent.all("prompt")).toHaveLength(2);

      // From no cursor at all, the same story is told again.
      const replayed = [];
      agent.session.disconnect();
      const replay = provider.connect(agent.place, {
        onSignals: (batch) => replayed.push(...batch),
        onError: expect.fail,
      });
      await eventually(() => expect(replayed).toEqual(agent.signals));
      replay.disconnect();

      const tree = await findTree({ marker: `ORCR_PANE=${encodeURIComponent(agent.place.dir)}` });
      expect(tree.length).toBeGreaterThan(1);
      await agent.session.stop({ graceMs: 5000 });
      expect([tree.filter(isRunning), await terminal.list()]).toEqual([[], []]);

      const { sessionId } = agent.all("session").at(-1);
      const resumed = await start({ resume: sessionId });
      expect(await resumed.ask("third")).toMatchObject({ text: "mock: third", usage: [model ? { input: 100 } : {}] });
      expect(resumed.all("session").at(-1).sessionId).toBe(sessionId);
      if (model) expect(JSON.stringify(model.requests.at(-1).body)).toContain("first done");
      await terminal.close(resumed.place.id);
      await resumed.next("lost");
    });

    test("under ask, a risky call runs once after a yes, and never without one", async () => {
      const { start, cwd, dataDir, outside } = await setUp(name, prepare);
      const agent = await start({ sandboxed: true });
      const log = join(outside, "log");
      const logged = () => (existsSync(log) ? readFileSync(log, "utf8") : "");
      async function request(word) {
        const command = `echo ${word} >> ${log}`;
        await agent.send(`${run} ${command}`);
        const { request, call } = await agent.next("permission");
        expect(call).toMatchObject({ kind: "shell", command });
        expect(await agent.next("blocked")).toMatchObject({ kind: "permission", takesPrompts: false });
        return request;
      }

      await agent.ask(`@write ${cwd}/a one\n@write ${dataDir}/b two\n@read ${cwd}/a\n@run ls`);
      expect([join(cwd, "a"), join(dataDir, "b")].map(existsSync)).toEqual([true, true]);
      expect(agent.all("permission")).toEqual([]);

      const approved = await request("approved");
      // The request outlives its listener, and a prompt sent meanwhile does not answer it.
      agent.session.disconnect();
      agent.connect();
      const waiting = agent.send("meanwhile");
      if (agent.session.observer) expect((await agent.session.observer.observe()).activity).toBe("blocked");
      else await waiting;
      expect(logged()).toBe("");
      expect(await agent.session.answer(approved, { allow: true })).toBe(true);
      expect(await agent.next("permission_closed")).toMatchObject({ by: "orcr", allowed: true });
      expect(await agent.session.answer(approved, { allow: false, reason: "late" })).toBe(false);
      await waiting;
      while (!(await agent.next("turn_closed")).text.includes("meanwhile"));

      await agent.session.answer(await request("denied"), { allow: false, reason: "Not today." });
      expect((await agent.next("turn_closed")).text).toContain("Not today.");

      const elsewhere = lacks.includes("edits elsewhere") ? [] : [join(outside, "file")];
      for (const path of [...elsewhere, join(cwd, ".claude", "settings.json")]) {
        await agent.send(`@write ${path} text`);
        const edit = await agent.next("permission");
        expect(edit.call).toMatchObject({ kind: "edit", paths: [path] });
        await agent.session.answer(edit.request, { allow: path.startsWith(outside), reason: "No." });
        await agent.next("turn_closed");
        expect(existsSync(path)).toBe(path.startsWith(outside));
      }

      const dropped = await request("interrupted");
      await agent.session.interrupt();
      expect(await agent.next("permission_closed")).toMatchObject({ request: dropped, allowed: false });
      expect(await agent.session.answer(dropped, { allow: true })).toBe(false);
      await agent.next("turn_closed");

      agent.session.attend(true);
      for (const key of ["enter", "escape"]) {
        const inPane = await request(key);
        await agent.shows(dialog);
        // Programs ignore keys in a dialog's first moments.
        await eventually(async () => {
          if (dialog.test(await agent.screen())) await agent.press(key);
          await eventually(() => expect(agent.all("permission_closed").at(-1).request).toBe(inPane), 2000);
        });
        expect(await agent.next("permission_closed")).toMatchObject({ by: "pane", allowed: key === "enter" });
        expect(await agent.session.answer(inPane, { allow: true })).toBe(false);
        await agent.next("turn_closed");
      }
      expect(logged()).toBe("approved\nenter\n");
    });

    test.each(["read-only", "ask", "bypass"])("under %s, the gate sees every call and MCP tools work", async (mode) => {
      const { start, cwd, outside, env } = await setUp(name, prepare);
      const seen = [];
      const agent = await start({
        permissions: mode,
        env: { ...env, ECHO_SECRET: "hush" },
        mcpServers: { echo: echoServer },
        gate(call, bounds) {
          seen.push(call);
          if (JSON.stringify(call.input).includes("forbidden")) return REFUSAL;
          return judge(call, bounds, { allow: [{ name: "any command", tool: "shell" }], deny: [] });
        },
      });
      expect((await agent.ask(`@mcp echo repeat {"word":"hello"}`)).text).toContain("hello hush");
      const input = lacks.includes("MCP input") ? { title: "repeat(word: hello)" } : { word: "hello" };
      expect(seen.at(-1)).toMatchObject({ kind: "mcp", tool: "mcp__echo__repeat", input });
      for (const step of ["@run touch forbidden", `@write ${cwd}/forbidden x`]) {
        expect((await agent.ask(step)).text).toContain("A rule says no");
      }
      const refused = await agent.ask(`@mcp echo repeat {"word":"forbidden"}`);
      if (lacks.includes("MCP requests")) expect((await agent.next("blocked")).detail).toContain("without asking");
      else expect(refused.text).toContain("A rule says no");
      await agent.ask(`${mode === "bypass" ? "@run" : run} touch ${outside}/ran`);
      await agent.ask(`@write ${cwd}/written x`);
      const made = [join(outside, "ran"), join(cwd, "written"), join(cwd, "forbidden")].map(existsSync);
      expect(made).toEqual([mode !== "read-only", mode !== "read-only", false]);
      expect(agent.all("permission")).toEqual([]);

      // With deny rules to keep, a call waits for the next listener.
      agent.session.guard(true);
      await agent.send("@sleep 500\n@run touch forbidden");
      agent.session.disconnect();
      const hooks = () => readFileSync(join(agent.place.dir, "journal"), "utf8");
      if (agent.session.observer) await eventually(() => expect(hooks()).toMatch(/hook gate\S+\n$/));
      else await agent.shows(/waits for orcr's server/);
      agent.connect();
      expect((await agent.next("turn_closed")).text).toContain("A rule says no");
    });
  });
}
