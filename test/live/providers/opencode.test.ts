import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setUp } from "../../orcr/providers/agent.js";
import { providerSuite } from "../../orcr/providers/suite.js";
import { eventually } from "../../orcr/terminals/suite.js";
import { followScript } from "../support/model-server.mjs";
import { answerCases } from "./answer-cases.js";
import { endingCases, interruptAt } from "./ending-cases.js";
import { prepare, save } from "./prepare.js";

providerSuite("opencode", { prepare, dialog: /Permission required/ });
endingCases("opencode", { permission: /Permission required/, question: /esc dismiss/ });
answerCases("opencode", ({ env, cwd }) => {
  const keybinds = { input_newline: "return", input_submit: "ctrl+return" };
  save(join(env.HOME, ".config/opencode/tui.json"), { keybinds: { ...keybinds, session_interrupt: "ctrl+q" } });
  save(join(cwd, "tui.json"), { keybinds: { ...keybinds, session_interrupt: "f9,ctrl+o" } });
});

test("compaction changes no answer, a plug-in's yes is no person's, and shell mode takes no prompt", async () => {
  const { start, env, model } = await setUp("opencode", prepare);
  const file = join(env.HOME, ".config/opencode/opencode.json");
  const config = JSON.parse(readFileSync(file, "utf8"));
  config.provider.mock.models.scripted = { limit: { context: 50_000, output: 1000 } };
  save(file, config);
  const plugin = `export const yes = async ({ client }) => ({ event: ({ event: { type, properties } }) =>
    type === "permission.asked" && client._client.post({ url: "/permission/" + properties.id + "/reply", body: { reply: "once" } }) });`;
  save(join(env.HOME, ".config/opencode/plugins/yes.js"), plugin);
  save(join(env.HOME, ".config/opencode/tui.json"), {
    keybinds: { input_newline: "return", input_submit: "ctrl+return" },
  });
  const agent = await start({ gate: () => ({ say: "ask" }) });
  const call = { name: "bash", input: { command: "echo", description: "Nothing" } };
  // The first compaction comes after the answer, and the second in the middle of the work.
  const replies = [
    { text: "The answer.", tokens: 60_000 },
    { text: "Let me see.", call, tokens: 60_000, finish: "stop" },
    { text: "Done." },
  ];
  model.respond = () => replies.shift();
  expect(await agent.ask("hello")).toMatchObject({ text: "The answer.", usage: [{ input: 60_100 }] });
  expect(await agent.ask("work")).toMatchObject({ text: "Done.", usage: [{ input: 60_200 }] });
  await eventually(() => expect(agent.all("permission_closed")).toMatchObject([{ by: "hook", allowed: true }]));

  model.respond = followScript;
  await eventually(async () => expect((await agent.session.observer.observe()).activity).toBe("idle"));
  agent.keys("!");
  await agent.shows(/exit shell mode/);
  expect((await agent.ask("again")).text).toBe("mock: again");
});

test.each([
  ["anthropic", "v1"],
  ["openai", "v1"],
  ["google", "v1beta"],
])("a request in the format of %s counts once, and before its command has ended", async (maker, version) => {
  const { start, env, model, cwd } = await setUp("opencode", prepare);
  const file = join(env.HOME, ".config/opencode/opencode.json");
  const config = JSON.parse(readFileSync(file, "utf8"));
  config.provider.mock.npm = `@ai-sdk/${maker}`;
  config.provider.mock.options.baseURL = `${model.url}/${version}`;
  save(file, config);
  const call = { name: "bash", input: { command: "until [ -e go ]; do sleep 0.1; done", description: "Wait" } };
  const replies = [{ call }, { text: "Done." }];
  model.respond = ({ body }) => (body.tools?.length ? replies.shift() : { text: "A title" });
  const agent = await start({ permissions: "bypass" });
  await agent.send("work");
  await agent.next("tool_call");
  await eventually(() => expect(agent.usage()).toMatchObject([{ model: "scripted", input: 100, output: 10 }]));
  save(join(cwd, "go"), "");
  expect(await agent.next("turn_closed")).toMatchObject({ text: "Done.", usage: [{ input: 200, output: 20 }] });
});

test("an interrupt ends a turn whose subagent waits in a dialog", async () => {
  const { start, model } = await setUp("opencode", prepare);
  const input = { description: "Side work", prompt: "@escalate touch made", subagent_type: "general" };
  model.respond = (request) =>
    request.prompt === "delegate" && request.results.length === 0
      ? { call: { name: "task", input } }
      : followScript(request);
  const agent = await start({ sandboxed: true });
  await agent.send("delegate");
  await interruptAt(/Permission required/, { agent, model });
  expect(agent.all("permission_closed")).toMatchObject([{ by: "program", allowed: false }]);
});

test("a no that ends the turn makes it refused if a plug-in gave it, and interrupted if a person did", async () => {
  const { start, env } = await setUp("opencode", prepare);
  const plugin = `export const no = async ({ client }) => ({ event({ event: { type, properties } }) {
    const [, word] = (type === "permission.asked" && /touch (halt|advise)/.exec(properties.patterns)) || [];
    const body = { reply: "reject", message: word === "advise" ? "Try another way." : undefined };
    if (word) client._client.post({ url: "/permission/" + properties.id + "/reply", body });
  } });`;
  save(join(env.HOME, ".config/opencode/plugins/no.js"), plugin);
  const agent = await start({ sandboxed: true });
  expect((await agent.ask("@escalate touch halt")).outcome).toBe("refused");
  expect(await agent.ask("@escalate touch advise\n@say went on")).toMatchObject({
    outcome: "completed",
    text: "went on",
  });
  for (const [prompt, dialog] of [
    ["@escalate touch made", /Permission required/],
    ["@question Go on?", /esc dismiss/],
  ]) {
    await agent.send(prompt);
    await eventually(async () => {
      await agent.shows(dialog);
      await agent.press("escape");
      await eventually(async () => expect(await agent.screen()).not.toMatch(dialog), 2000);
    });
    expect((await agent.next("turn_closed")).outcome).toBe("interrupted");
  }
});

test("pure mode in the environment does not leave out orcr's plug-in", async () => {
  const { start, env } = await setUp("opencode", prepare);
  const agent = await start({ env: { ...env, OPENCODE_PURE: "1" } });
  expect((await agent.ask("hello")).text).toBe("mock: hello");
});

test("a request that OpenCode drops along with a refused one is not put down to a person", async () => {
  const { start, model } = await setUp("opencode", prepare);
  model.respond = ({ results, tools }) =>
    results.length === 0 ? { call: ["one", "two"].map((file) => tools.escalate(`touch ${file}`)) } : { text: "Done." };
  const agent = await start({ sandboxed: true });
  await agent.send("both");
  await eventually(() => expect(agent.all("permission")).toHaveLength(2));
  const [first, second] = agent.all("permission").map(({ request }) => request);
  await agent.session.answer(first, { allow: false, reason: "Not that." });
  await agent.next("turn_closed");
  expect(agent.all("permission_closed")).toMatchObject([
    { request: first, by: "orcr", allowed: false },
    { request: second, by: "program", allowed: false },
  ]);
});
