// Who is said to have answered a request of Claude Code's, and what its user's own hooks do to a turn.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { REFUSAL, setUp } from "../../orcr/providers/agent.js";
import { eventually } from "../../orcr/terminals/suite.js";
import { permissionReply, prepare, save, shellHook } from "./prepare.js";

const askAboutCommands = ({ kind }) => (kind === "shell" ? { say: "ask" } : undefined);

test("a background subagent's request stays open until someone answers it", async () => {
  const { start, model, cwd } = await setUp("claude", prepare);
  const input = { description: "Lint", prompt: "side", run_in_background: true };
  model.respond = async ({ prompt, results, tools }) => {
    if (results.length > 0) return { text: `${prompt} done` };
    if (prompt !== "side") return { call: { name: "Agent", input } };
    await agent.shows(/Waiting for 1 background agent/);
    return { call: tools.run("touch linted") };
  };
  const agent = await start({ gate: askAboutCommands });
  await agent.send("main");
  const { request } = await agent.next("permission");
  // Longer than any dialog is waited for.
  await sleep(8000);
  expect(agent.all("permission_closed")).toEqual([]);
  expect((await agent.session.observer.observe()).activity).toBe("blocked");
  expect(agent.usage()).toMatchObject([{ input: 300 }]);
  expect(await agent.session.answer(request, { allow: true })).toBe(true);
  expect((await agent.next("turn_closed")).outcome).toBe("completed");
  expect(existsSync(join(cwd, "linted"))).toBe(true);
});

test("a project's hook is told from a person, however long the call runs, and lifts no refusal of orcr's", async () => {
  const { start, cwd, outside } = await setUp("claude", prepare);
  const PermissionRequest = shellHook({
    "*slowly*": `until [ -e ${cwd}/decide ]; do sleep 0.1; done; ${permissionReply("allow")}`,
    "*by-hand*": "exit",
    "*unwanted*": permissionReply("deny"),
    "*": permissionReply("allow"),
  });
  save(join(cwd, ".claude/settings.json"), { hooks: { PermissionRequest } });
  const gate = (call) => (call.command?.includes("forbidden") ? REFUSAL : askAboutCommands(call));
  const agent = await start({ gate });
  for (const [file, allowed] of [
    ["wanted", true],
    ["unwanted", false],
  ]) {
    await agent.ask(`@run touch ${file}`);
    await eventually(() => expect(agent.all("permission_closed").at(-1)).toMatchObject({ by: "hook", allowed }));
    expect(existsSync(join(cwd, file))).toBe(allowed);
  }

  // A request that a hook settles at once may be signalled after its turn has closed.
  agent.skip();
  const answers = {
    // Too soon for its dialog to be seen.
    "at-once": undefined,
    slowly: () => writeFileSync(join(cwd, "decide"), ""),
    "by-hand": async () => /Do you want to proceed/.test(await agent.screen()) && agent.press("enter"),
  };
  for (const [word, answer] of Object.entries(answers)) {
    await agent.send(`@run until [ -e ${word} ]; do sleep 0.1; done`);
    const { request } = await agent.next("permission");
    if (answer) await agent.shows(/Do you want to proceed/);
    await eventually(async () => {
      await answer?.();
      await eventually(() => expect(agent.all("permission_answered").at(-1)).toMatchObject({ request }), 2000);
    });
    await agent.next("unblocked");
    expect(await agent.session.answer(request, { allow: false, reason: "Too late." })).toBe(false);
    writeFileSync(join(cwd, word), "");
    const by = word === "by-hand" ? "pane" : "hook";
    expect(await agent.next("permission_closed")).toMatchObject({ request, by, allowed: true });
    await agent.next("turn_closed");
  }

  expect((await agent.ask("@run touch forbidden")).text).toContain("A rule says no");
  const reader = await start({ permissions: "read-only" });
  await reader.ask(`@run touch ${outside}/ran\n@write ${cwd}/written text`);
  expect([join(cwd, "forbidden"), join(outside, "ran"), join(cwd, "written")].filter(existsSync)).toEqual([]);
});

test("a refused prompt ends with the hook's words, and an early Escape in the pane as an interrupt", async () => {
  const { start, env, model, cwd } = await setUp("claude", prepare);
  const UserPromptSubmit = shellHook({
    "*secret*": "echo No secrets >&2; exit 2",
    "*blocked*": `echo '{"decision":"block","reason":"Not this one"}'`,
    "*halted*": `echo '{"continue":false,"stopReason":"Halt"}'`,
  });
  save(join(env.HOME, ".claude/settings.json"), { hooks: { UserPromptSubmit } });
  const agent = await start({ permissions: "bypass" });
  for (const [prompt, text] of Object.entries({ secret: "No secrets", blocked: "Not this one", halted: "Halt" })) {
    expect(await agent.ask(prompt)).toMatchObject({ outcome: "refused", text });
  }
  expect(model.requests).toEqual([]);

  // Claude Code records neither of the next two, which orcr sees as it looks at the open turn.
  const observeUntilClosed = () =>
    eventually(async () => {
      await agent.session.observer.observe();
      expect(agent.signals.at(-1).type).toBe("turn_closed");
    });
  await agent.send("@run until [ -e go ]; do sleep 0.1; done\n@say steered by nobody");
  await agent.next("usage");
  await agent.send("another secret");
  await agent.shows(/^❯\sanother secret/m);
  writeFileSync(join(cwd, "go"), "");
  await observeUntilClosed();
  expect((await agent.next("turn_closed")).outcome).toBe("refused");
  expect(agent.all("remark").at(-1).text).toBe("steered by nobody");

  await agent.send("@hang");
  await eventually(() => expect(model.prompts.at(-1)).toContain("@hang"));
  await agent.press("escape");
  await observeUntilClosed();
  expect((await agent.next("turn_closed")).outcome).toBe("interrupted");

  // The refusals in a conversation's past say nothing of a new prompt.
  await agent.session.stop({ graceMs: 5000 });
  const resumed = await start({ resume: agent.all("session").at(-1).sessionId });
  expect(await resumed.ask("hello")).toMatchObject({ outcome: "completed", text: "mock: hello" });
});
