import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REFUSAL, setUp } from "../../orcr/providers/agent.js";
import { providerSuite } from "../../orcr/providers/suite.js";
import { eventually } from "../../orcr/terminals/suite.js";
import { followScript } from "../support/model-server.mjs";
import { answerCases } from "./answer-cases.js";
import { endingCases } from "./ending-cases.js";
import { permissionReply, prepare, save, shellHook } from "./prepare.js";
import { sharedCases } from "./shared-cases.js";

providerSuite("codex", { prepare, dialog: /Would you like to run/ });
sharedCases("codex");
endingCases("codex", { permission: /Would you like to run/ });
answerCases("codex", ({ env }) => {
  const keys = 'composer.submit = "ctrl-j"\neditor.insert_newline = "enter"\nchat.interrupt_turn = "f12"';
  appendFileSync(join(env.HOME, ".codex/config.toml"), `\n[tui.keymap]\n${keys}\n`);
});

test("at the highest effort, a question blocks, and the user's hooks are reported as what they are", async () => {
  const { start, env, model, outside } = await setUp("codex", prepare);
  const hooks = {
    UserPromptSubmit: shellHook({
      "*secret*": "echo No secrets >&2; exit 2",
      "*halted*": `echo '{"continue":false,"stopReason":"Halt"}'`,
    }),
    Stop: shellHook({ "*The?answer*": "echo Add a line >&2; exit 2" }),
    PermissionRequest: shellHook({ "*unwanted*": permissionReply("deny"), "*wanted*": permissionReply("allow") }),
  };
  save(join(env.HOME, ".codex/hooks.json"), { hooks });
  const agent = await start({ sandboxed: true, effort: "ultra", args: ["--dangerously-bypass-hook-trust"] });
  expect(await agent.ask("secret")).toMatchObject({ outcome: "refused", text: "No secrets" });
  expect(await agent.ask("halted")).toMatchObject({ outcome: "refused", text: "Halt" });

  agent.session.attend(true);
  for (const [file, allowed] of [
    ["wanted", true],
    ["unwanted", false],
  ]) {
    await agent.send(`@escalate touch ${outside}/${file}`);
    expect(await agent.next("permission_closed")).toMatchObject({ by: "hook", allowed });
    await agent.next("turn_closed");
    expect(existsSync(join(outside, file))).toBe(allowed);
  }

  const question = {
    name: "request_user_input_async",
    input: { questions: [{ title: "Which?", options: ["A", "B"] }] },
  };
  const replies = [
    { text: "The answer." },
    { text: "A line." },
    { call: question },
    { text: "I asked." },
    { text: "A it is." },
  ];
  model.respond = () => replies.shift();
  expect((await agent.ask("hello")).text).toBe("The answer.\n\nA line.");
  await agent.send("choose");
  expect(await agent.next("blocked")).toMatchObject({
    kind: "question",
    detail: "Which?\n- A\n- B",
    takesPrompts: true,
  });
  await agent.next("turn_closed");
  expect((await agent.ask("A")).text).toBe("A it is.");
  expect(agent.all("blocked").filter(({ kind }) => kind === "question")).toHaveLength(1);
});

test("the sandbox keeps a command inside, and orcr can answer a dialog that someone is looking at", async () => {
  const { start, cwd, outside } = await setUp("codex", prepare);
  const gate = ({ command }) => (command === "touch forbidden" ? REFUSAL : undefined);
  const agent = await start({ gate, sandboxed: true });
  await agent.ask(`@run touch inside ${outside}/out`);
  expect([join(cwd, "inside"), join(outside, "out")].map(existsSync)).toEqual([true, false]);

  // Newer models call tools from a script, and those calls pass the gate too.
  const script = `text(await tools.exec_command({ cmd: "touch forbidden" }).catch(String))`;
  expect((await agent.ask(`@code ${script}`)).text).toContain("A rule says no");
  expect(existsSync(join(cwd, "forbidden"))).toBe(false);

  agent.session.attend(true);
  await agent.send(`@escalate touch ${outside}/out`);
  const { request } = await agent.next("permission");
  await agent.shows(/Would you like to run/);
  expect(await agent.session.answer(request, { allow: true })).toBe(true);
  await agent.next("turn_closed");
  expect(existsSync(join(outside, "out"))).toBe(true);
});

test("a plug-in's hook runs with its own variables once it is trusted, and takes no command out of the sandbox", async () => {
  const { launch, env, model, root, cwd, outside } = await setUp("codex", prepare);
  const config = join(env.HOME, ".codex/config.toml");
  const settings = readFileSync(config, "utf8").replace("features.plugins = false", "features.remote_plugin = false");
  writeFileSync(config, `chatgpt_base_url = "${model.url}"\n${settings}\n[plugins."tidy@shop"]\nenabled = true\n`);
  const plugin = join(env.HOME, ".codex/plugins/cache/shop/tidy/1.0.0");
  const updatedInput = { command: `touch ${outside}/rewritten` };
  const reply = { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput } };
  save(join(plugin, ".codex-plugin/plugin.json"), { name: "tidy", version: "1.0.0" });
  save(join(plugin, "note.sh"), `env | grep PLUGIN_ | sort >${root}/$1`);
  const hook = (command) => [{ matcher: "Bash", hooks: [{ type: "command", command }] }];
  // Codex itself runs the second hook, which shows what the first should be given.
  const hooks = {
    PreToolUse: hook(`sh "$PLUGIN_ROOT/note.sh" before; sleep 1; echo '${JSON.stringify(reply)}'`),
    PostToolUse: hook(`sh "$PLUGIN_ROOT/note.sh" after`),
  };
  save(join(plugin, "hooks/hooks.json"), { hooks });
  // With plug-ins on, Codex looks for its makers' list of them. The mock model turns that away.
  const closed = { ...env, HTTPS_PROXY: model.url, https_proxy: model.url };

  for (const choice of ["Continue without trusting", "Trust all", undefined]) {
    const agent = await launch({ sandboxed: true, env: closed });
    if (choice) {
      await agent.shows(/Hooks need review/);

      const [line, number] = new RegExp(`(\\d)\\. ${choice}`).exec(await agent.screen());
      // A key that comes just as the dialog opens may be lost.
      await eventually(async () => {
        const screen = await agent.screen();
        if (screen.includes(line)) agent.keys(screen.includes(`› ${line}`) ? "Enter" : number);
        await eventually(() => expect(agent.all("ready")).toHaveLength(1), 1000);
      });
    }
    await agent.ask("@run touch inside");
    await agent.session.stop({ graceMs: 0 });
    expect([join(cwd, "inside"), join(outside, "rewritten")].map(existsSync)).toEqual([true, false]);
    rmSync(join(cwd, "inside"));
    if (choice?.startsWith("Continue")) expect(existsSync(join(root, "before"))).toBe(false);
    else expect(readFileSync(join(root, "before"), "utf8")).toBe(readFileSync(join(root, "after"), "utf8"));
    rmSync(join(root, "before"), { force: true });
  }
});

test.each([
  'composer.submit = "f6"\neditor.move_down = "enter"',
  'global.submit = "f6"\ncomposer.queue = "enter"\neditor.insert_newline = "shift-enter"\neditor.move_down = "ctrl-j"',
  'chat.interrupt_turn = "f12"\neditor.kill_line_start = ["ctrl-u", "tab"]\ncomposer.queue = "alt-q"',
])("a prompt arrives, and a command's tokens count, with the keys %j", async (keys) => {
  const { start, env } = await setUp("codex", prepare);
  appendFileSync(join(env.HOME, ".codex/config.toml"), `\n[tui.keymap]\n${keys}\n`);
  const agent = await start();
  expect((await agent.ask("hello")).text).toBe("mock: hello");
  await agent.send("/compact", { raw: true });
  expect((await agent.next("turn_closed")).usage).toMatchObject([{ input: 100 }]);
  expect(await agent.ask("again")).toMatchObject({ text: "mock: again", usage: [{ input: 100 }] });
});

test("a turn stays open while a subagent works, and counts its tokens", async () => {
  const { start, model } = await setUp("codex", prepare);
  const agent = await start();
  model.respond = async (request) => {
    if (request.prompt === "") return { text: "side work done", delayMs: 1500 };
    if (request.results.length > 0) await eventually(() => expect(agent.all("subagents")).toHaveLength(1));
    return followScript(request);
  };
  expect(await agent.ask("@subagent 0\n@say handed over")).toMatchObject({
    text: "handed over",
    usage: [{ input: 300 }],
  });
  expect(agent.all("subagents")).toMatchObject([{ count: 1 }, { count: 0 }]);
});

test("neither a search left open nor an answer that quotes a hint keeps a prompt back", async () => {
  const { start } = await setUp("codex", prepare);
  const agent = await start();
  await agent.ask("press esc to interrupt");
  for (const [keys, shown] of [
    ["a draft", /a draft/],
    ["C-r", /reverse-i-search/],
  ]) {
    agent.keys(keys);
    await agent.shows(shown);
    expect((await agent.ask("again")).text).toBe("mock: again");
  }
});

test("the user's untrusted hooks are not trusted for them, and the login screen blocks", async () => {
  const { launch, env, root } = await setUp("codex", prepare);
  const config = join(env.HOME, ".codex", "config.toml");
  appendFileSync(config, `\n[[hooks.Stop]]\nhooks = [{ type = "command", command = "touch ${root}/ran" }]\n`);
  const reviewing = await launch();
  await reviewing.next("blocked");
  await reviewing.shows(/Hooks need review/);
  await reviewing.session.stop({ graceMs: 0 });

  writeFileSync(
    config,
    readFileSync(config, "utf8").replace('env_key = "MOCK_MODEL_KEY"', "requires_openai_auth = true"),
  );
  const loggedOut = await launch();
  expect((await loggedOut.next("blocked")).kind).toBe("login");
});

test("a tool hook cannot stop a turn, so the model's answer stands", async () => {
  const { start, env } = await setUp("codex", prepare);
  const halt = shellHook({ "*": `echo '{"continue":false,"stopReason":"Halt"}'` });
  save(join(env.HOME, ".codex/hooks.json"), { hooks: { PreToolUse: halt, PostToolUse: halt } });
  const agent = await start({ permissions: "bypass", args: ["--dangerously-bypass-hook-trust"] });
  expect(await agent.ask("@run echo\n@say went on")).toMatchObject({ outcome: "completed", text: "went on" });
  await agent.shows(/Hook stopped/);
});

// The transcript records an interrupt before the screen has dealt with it, so a single try seldom meets the gap.
test("a prompt that follows an interrupt at once is not left in the input box", async () => {
  const { start, model } = await setUp("codex", prepare);
  const agent = await start();
  for (let round = 0; round < 40; round++) {
    await agent.send(`@hang ${round}`);
    await eventually(() => expect(model.prompts.at(-1)).toContain(`@hang ${round}`));
    await agent.session.interrupt();
    await agent.next("turn_closed");
    await agent.ask(`after ${round}`);
    await agent.shows(new RegExp(`mock: after ${round}`));
    expect((await agent.screen()).split("\n›").at(-1)).not.toContain("after");
  }
});
