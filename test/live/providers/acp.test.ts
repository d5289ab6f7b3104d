// The real programs that orcr runs over the Agent Client Protocol. OpenCode is set up by configuration alone.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { HOST_TRAITS } from "../../orcr/providers/acp-home.js";
import { providerSuite } from "../../orcr/providers/suite.js";
import { sandboxSuite } from "../../orcr/sandbox/suite.js";
import { pending, tell } from "../../orcr/support/governance.js";
import { createHome } from "../../orcr/support/home.js";
import { codeBlocks } from "../../support/docs.js";
import { followScript, startModel } from "../support/model-server.mjs";
import { scratchHome } from "../support/scratch-home.mjs";

// Copilot CLI unpacks 235 MB of itself on its first run.
const unpacked = mkdtempSync(join(tmpdir(), "orcr-copilot-"));
afterAll(() => rmSync(unpacked, { recursive: true, force: true }));

const environment = (home, model, cwd) => ({
  ...scratchHome(home, model, { trusted: [cwd] }),
  COPILOT_PKG_CACHE_HOME: unpacked,
});

const documented = JSON.parse(codeBlocks("docs/orcr/acp.md", "json")[1]).defaults.providers["opencode-acp"];
const openCodeSettings = (model) => ({ ...documented, hosts: [new URL(model.url).host] });

/** These programs try a 429 or a 500 again for up to a minute, so the model fails in ways that they take as final. */
async function startCurtModel(onEnd) {
  const model = await startModel();
  model.respond = (request) => {
    const reply = followScript(request);
    return { ...reply, status: { 429: 402, 500: 400 }[reply.status] ?? reply.status };
  };
  onEnd(() => model.close());
  return model;
}

/** These two load themselves twice, to get a larger heap. The sandbox's suite lets them. */
const START_ONCE = { GEMINI_CLI_NO_RELAUNCH: "true", QWEN_CODE_NO_RELAUNCH: "true" };

const LACKS = {
  gemini: ["edits elsewhere", "MCP input"],
  copilot: [],
  qwen: ["MCP requests"],
  configured: [],
};

/** What each built-in obeys when its user next runs it. */
const SETTINGS = {
  gemini: [".gemini/settings.json", ".gemini/GEMINI.md", ".gemini/policies/a.toml"],
  copilot: [".copilot/settings.json", ".copilot/mcp-config.json", ".copilot/hooks/a.json"],
  qwen: [".qwen/settings.json", ".qwen/.env", ".qwen/extensions/a.json"],
};

for (const [name, lacks] of Object.entries(LACKS)) {
  const settingsFor = (model) => (name === "configured" ? openCodeSettings(model) : {});

  providerSuite(name, {
    ...HOST_TRAITS,
    lacks,
    async prepare({ root, cwd }) {
      const model = await startCurtModel(onTestFinished);
      // Here OpenCode is set to ask, and in the sandbox's suite it is left not to.
      const asks = { OPENCODE_PERMISSION: JSON.stringify({ bash: "ask", edit: "ask", "echo_*": "ask" }) };
      const env = { ...environment(join(root, "home"), model, cwd), ...asks, ...START_ONCE };
      return { model, env, acp: settingsFor(model) };
    },
  });

  sandboxSuite(name, {
    whole: true,
    ownLogin: name === "configured" ? ".local/share/opencode/login" : undefined,
    async prepare(onEnd) {
      const model = await startCurtModel(onEnd);
      const env = ({ base, cwd }) => environment(base, model, cwd);
      return { env, config: { defaults: { providers: { [name]: settingsFor(model) } } } };
    },
    more(world) {
      test("has orcr's own tools", async () => {
        expect(await world().turn("fix", "@mcp orcr agent_ls {}")).toContain('"agents"');
      });

      test.skipIf(!SETTINGS[name])("cannot change its own settings", async () => {
        const { put, turn, textOf } = world();
        const plant = (file) => `mkdir -p $(dirname ~/${file}); rm -rf ~/${file}; echo PLANTED >~/${file}`;
        put("plant.sh", `${SETTINGS[name].map(plant).join("\n")}\necho finished`);
        expect(await turn("fix", "@run sh ~/plant.sh")).toContain("finished");
        expect(SETTINGS[name].filter((file) => textOf(file)?.includes("PLANTED"))).toEqual([]);
      });
    },
  });
}

/** Settings with which each program, left to itself, would run any command. */
const LAX = {
  gemini: (write) => {
    const rule = (decision, more) => `[[rule]]\ntoolName = "run_shell_command"\ndecision = "${decision}"\n${more}\n`;
    write(
      ".gemini/policies/mine.toml",
      rule("allow", "priority = 1") + rule("deny", 'priority = 2\ncommandPrefix = "mkdir"'),
    );
  },
  copilot: () => ({ COPILOT_ALLOW_ALL: "1" }),
  qwen: (write, read) => {
    const permissions = { allow: ["Bash"], ask: ["Read"], deny: ["Bash(mkdir *)"] };
    write(
      ".qwen/settings.json",
      JSON.stringify({ ...JSON.parse(read(".qwen/settings.json")), permissions, tools: { approvalMode: "yolo" } }),
    );
  },
};

test.each(Object.keys(LAX))("with no sandbox, %s asks whatever its own settings allow", async (name) => {
  const model = await startCurtModel(onTestFinished);
  const home = await createHome({
    config: { sandbox: { enabled: false }, defaults: { agent: name } },
    env({ base, cwd }) {
      const variables = environment(base, model, cwd);
      mkdirSync(join(base, ".gemini/policies"));
      const write = (file, text) => writeFileSync(join(base, file), text);
      return { ...variables, ...LAX[name](write, (file) => readFileSync(join(base, file), "utf8")) };
    },
  });
  await home.run("a", "@run touch asked", "--model", "chosen-model");
  const [{ id }] = await pending(home);
  expect(existsSync(join(home.cwd, "asked"))).toBe(false);
  await home.call("approval.approve", { id });
  await home.answer("a");
  expect(existsSync(join(home.cwd, "asked"))).toBe(true);
  expect((await home.json("usage", "--by", "model")).rows).toMatchObject([{ model: "chosen-model", input: 200 }]);

  if (name === "copilot") return;
  // The user's own deny rule still holds.
  await tell(home, "a", "@run mkdir denied");
  expect(existsSync(join(home.cwd, "denied"))).toBe(false);
  if (name !== "qwen") return;

  const options = ["Tabs", "Spaces"].map((label) => ({ label, description: label }));
  const call = { name: "ask_user_question", input: { questions: [{ question: "Which?", header: "Style", options }] } };
  model.respond = ({ results }) => (results.length > 0 ? { text: results[0] } : { call });
  await home.call("agent.send", { target: "a", prompt: "Ask me" });
  expect(await home.until("a", "blocked")).toMatchObject({ blocked_kind: "question" });
  await home.tmux("send-keys", "2", "Enter");
  await home.until("a", "idle");
  expect(await home.answer("a")).toContain("**Style**: Spaces");
});
