import { describe, expect, onTestFinished, test } from "vitest";
import { createHome, eventually } from "../../orcr/support/home.js";
import { followScript, startModel } from "../support/model-server.mjs";
import { scratchHome } from "../support/scratch-home.mjs";

async function setUp(agent: string, env = {}) {
  const model = await startModel();
  onTestFinished(() => model.close());
  const home = await createHome({
    config: { defaults: { agent, permissions: "bypass" }, timings: { retry_after: "100ms" } },
    env: ({ base, cwd }) => ({ ...scratchHome(base, model, { trusted: [cwd] }), ...env }),
  });
  return { home, model };
}

describe.each(["claude", "codex", "opencode", "pi"])("%s", (provider) => {
  test("logs show a command while it runs, and a question is answered without an attach", async () => {
    const { home, model } = await setUp(provider);
    await home.run("a", "@run until [ -e go ]; do sleep 0.1; done");
    // OpenCode can take most of a minute over its first request on a busy machine.
    await eventually(async () => expect((await home.turns("a"))[0].calls).toHaveLength(1), 150_000);
    expect((await home.orcr("agent", "logs", "a")).stdout).toMatch(/^\* bash until/im);
    await home.call("agent.interrupt", { target: "a" });
    await home.until("a", "idle");
    // pi has no tool for questions.
    if (provider === "pi") return;

    for (const [answer, heard] of [
      ["2", "No"],
      ["Only on Tuesdays", "Only on Tuesdays"],
    ]) {
      await home.call("agent.send", { target: "a", prompt: "@question Drop the table?" });
      expect((await home.until("a", "blocked")).questions).toEqual([
        { text: "Drop the table?", choices: ["Yes", "No"] },
      ]);
      if (answer === "2") await home.killServer();
      expect((await home.orcr("agent", "ls")).stderr).toContain("Drop the table? 1) Yes  2) No");
      await home.json("agent", "answer", "a", answer);
      expect(await home.answer("a")).toContain(`"${heard}"`);
    }
    expect(model.prompts).toHaveLength(3);
  }, 360_000);
});

test("Claude Code's plan is shown, sent back with words, and approved", async () => {
  const { home, model } = await setUp("claude");
  model.respond = (request) => {
    const { results, body } = request;
    const [file] = /\/[^\s"`]*\/plans\/[\w-]+\.md/.exec(JSON.stringify(body.messages)) ?? [];
    const exit = { name: "ExitPlanMode", input: {} };
    const calls = [{ name: "EnterPlanMode", input: {} }, request.tools.write(file, "Add an index."), exit, exit];
    return calls[results.length] ? { call: calls[results.length] } : { text: results.slice(2).join("\n") };
  };
  await home.run("a", "Plan it", "--permissions", "ask");
  for (const answer of ["Make it shorter", "yes"]) {
    const { questions, blocked_detail } = await home.until("a", "blocked");
    expect(questions, blocked_detail).toMatchObject([{ text: "Add an index.", plan: true }]);
    await home.json("agent", "answer", "a", answer);
  }
  expect(await home.answer("a")).toMatch(/says: Make it shorter.*has approved your plan/s);
});

test("Codex's plan is shown, kept as the answer, sent back with words, and approved", async () => {
  const { home, model } = await setUp("codex");
  const plans = ["Add an index.\n\nWould you like to go on?", "Add one."];
  const replies = [
    `<proposed_plan>\n${plans[0]}\n</proposed_plan>`,
    `Now shorter.\n<proposed_plan>\n${plans[1]}\n</proposed_plan>`,
    "Done.",
    "Later.",
  ];
  model.respond = () => ({ text: replies.shift() });
  await home.run("a");
  await home.call("agent.send", { target: "a", prompt: "/plan", raw: true });
  await home.call("agent.send", { target: "a", prompt: "Plan it" });
  expect((await home.until("a", "blocked")).questions).toMatchObject([{ text: plans[0], plan: true }]);
  expect((await home.turns("a")).at(-1)).toMatchObject({ state: "completed", response: plans[0] });

  // Neither a prompt that waits nor a selection that someone has moved decides anything.
  await home.call("agent.send", { target: "a", prompt: "Afterwards" });
  await home.json("agent", "answer", "a", "Make it shorter");
  await eventually(async () => expect((await home.get("a")).questions).toMatchObject([{ text: plans[1] }]));
  await home.killServer();
  expect((await home.orcr("agent", "ls")).stderr).toContain("Approve this plan? Add one.");
  await home.tmux("send-keys", "Down");
  await eventually(async () => expect((await home.call("agent.screen", { target: "a" })).text).toContain("› 2."));
  await home.json("agent", "answer", "a", "yes");
  expect(await home.answer("a")).toBe("Later.");
  expect(model.prompts.map((prompt) => prompt.trim())).toEqual([
    "Plan it",
    "Make it shorter",
    "Implement the plan.",
    "Afterwards",
  ]);
});

const resetsAt = Math.ceil(Date.now() / 600_000) * 600 + 7200;
const LIMITS = {
  claude: {
    // Only a subscription has a usage limit.
    env: { ANTHROPIC_AUTH_TOKEN: "", CLAUDE_CODE_OAUTH_TOKEN: "mock" },
    headers: {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
      "anthropic-ratelimit-unified-reset": `${resetsAt}`,
    },
  },
  codex: { body: { error: { type: "usage_limit_reached", plan_type: "plus", resets_at: resetsAt } } },
};

test.each(Object.entries(LIMITS))(
  "%s carries on after an outage, and states when its limit resets",
  async (provider, { env, ...limit }) => {
    const { home, model } = await setUp(provider, { TZ: "Asia/Kolkata", ...env });
    model.respond = (request) => (request.prompt.includes("is back") ? followScript(request) : { status: 500 });
    await home.run("a", "@say done", "--unattended");
    expect(await home.answer("a")).toBe("done");

    model.respond = () => ({ status: 429, ...limit });
    await home.call("agent.send", { target: "a", prompt: "More" });
    const blocked = await home.until("a", "blocked");
    expect(blocked, blocked.blocked_detail).toMatchObject({
      blocked_kind: "limit",
      retry_at: new Date((resetsAt + 60) * 1000).toISOString(),
    });
    // Whatever the program shows at its limit must not keep out the prompt that comes then.
    model.respond = followScript;
    await home.call("agent.send", { target: "a", prompt: "@say again" });
    expect(await home.answer("a")).toBe("again");
  },
);
