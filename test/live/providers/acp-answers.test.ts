// What real programs send over the Agent Client Protocol as if it were the model's answer.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { setUp } from "../../orcr/providers/agent.js";
import { createHome } from "../../orcr/support/home.js";
import { startModel } from "../support/model-server.mjs";
import { scratchHome } from "../support/scratch-home.mjs";

async function prepare({ root, cwd }) {
  const model = await startModel();
  onTestFinished(() => model.close());
  return { model, env: scratchHome(join(root, "home"), model, { trusted: [cwd] }), acp: {} };
}

const HOOK = `grep -q secret && echo '{"decision":"block","reason":"No secrets here"}'; true`;
const ADD_HOOK = {
  copilot(home) {
    mkdirSync(join(home, ".copilot/hooks"), { recursive: true });
    const hooks = { userPromptSubmitted: [{ type: "command", bash: HOOK }] };
    writeFileSync(join(home, ".copilot/hooks/mine.json"), JSON.stringify({ version: 1, hooks }));
  },
  qwen(home) {
    const file = join(home, ".qwen/settings.json");
    const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command: HOOK }] }] };
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), hooks }));
  },
};

test.each(Object.keys(ADD_HOOK))("a prompt that a hook of %s stops is refused, and a warning is not", async (name) => {
  const { start, env, model } = await setUp(name, prepare);
  ADD_HOOK[name](env.HOME);
  const agent = await start();
  model.respond = () => ({ text: "Warning: it is hot." });
  expect(await agent.ask("hello")).toMatchObject({ outcome: "completed", text: "Warning: it is hot." });
  expect(await agent.ask("a secret")).toMatchObject({ outcome: "refused", text: "No secrets here" });
});

test("Copilot CLI's answer holds neither a subagent's words nor a reply that broke off", async () => {
  const { start, model } = await setUp("copilot", prepare);
  const agent = await start({ permissions: "bypass" });
  const input = { name: "side", description: "Side work", prompt: "side work", agent_type: "general-purpose" };
  model.respond = ({ prompt, results }) => {
    if (prompt.includes("side work")) return { text: "The subagent's words." };
    return results.length === 0 ? { call: { name: "task", input } } : { text: "The answer." };
  };
  expect((await agent.ask("delegate")).text).toBe("The answer.");
  expect(agent.all("remark")).toEqual([{ type: "remark", text: "The subagent's words." }]);

  const text = "one\ntwo\nthree";
  const pace = () => sleep(300).then(() => Promise.reject(new Error("The connection broke.")));
  model.respond = vi.fn(() => ({ text })).mockReturnValueOnce({ text, pace });
  const silenced = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => silenced.mockRestore());
  expect(await agent.ask("count")).toMatchObject({ outcome: "completed", text });
  expect(model.respond).toHaveBeenCalledTimes(2);
});

test("Qwen Code under another name is known, and starts no subagent that would edit without asking", async () => {
  const model = await startModel();
  onTestFinished(() => model.close());
  const home = await createHome({
    config: {
      sandbox: { enabled: false },
      defaults: { agent: "mine", providers: { mine: { acp: ["qwen", "--acp"] } } },
    },
    env: ({ base, cwd }) => scratchHome(base, model, { trusted: [cwd] }),
  });
  const input = { description: "Side work", prompt: "side work", subagent_type: "general-purpose" };
  model.respond = ({ results }) => (results.length === 0 ? { call: { name: "agent", input } } : { text: "Alone." });
  await home.run("a", "delegate", "--permissions", "read-only");
  expect(await home.answer("a")).toBe("Alone.");
  expect(model.prompts).toEqual(["delegate"]);
  expect(model.requests[0].body.tools.map((tool) => tool.function.name)).not.toContain("agent");
  expect((await home.get("a")).agent).toBe("mine");
});
