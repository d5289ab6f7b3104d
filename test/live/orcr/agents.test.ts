import { onTestFinished } from "vitest";
import { describeAgents } from "../../orcr/support/agent-suite.js";
import { createHome } from "../../orcr/support/home.js";
import { startModel } from "../support/model-server.mjs";
import { scratchHome } from "../support/scratch-home.mjs";

for (const provider of ["claude", "codex"]) {
  describeAgents(provider, async () => {
    const model = await startModel();
    onTestFinished(() => model.close());
    const home = await createHome({
      config: { defaults: { agent: provider } },
      env: ({ base, cwd }) => scratchHome(base, model, { trusted: [cwd] }),
    });
    // A space at either end keeps a program from reading a prompt as its own command. Claude Code needs a backslash.
    const received = async () => model.prompts.map((prompt) => prompt.trim().replace(/^\\(?=\/|exit$)/, ""));
    return { home, received, trustDialogArgs: [] };
  });
}
