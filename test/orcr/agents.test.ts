import { describeAgents } from "./support/agent-suite.js";
import { createHome } from "./support/home.js";

describeAgents("mock", async () => {
  const home = await createHome();
  // The mock has no model behind it. What it reports having taken stands in, and its answers echo that.
  async function received() {
    const { agents } = await home.call("agent.ls", { all: true });
    const turns = await Promise.all(agents.map(({ uuid }) => home.turns(uuid)));
    return turns.flat().flatMap(({ started_at, prompt }) => (started_at ? [prompt] : []));
  }
  return { home, received, trustDialogArgs: ["--dialog", "trust"] };
});
