import { readPools } from "../../../client/pool/fleet.js";
import { invalidRequest } from "../../../contract/errors.js";
import { command } from "../command.js";
import { canConfirm } from "../input.js";

export const top = command({
  name: "top",
  summary: "Watch and steer agents, loops and approvals in a live view",
  examples: ["orcr top"],
  async run({ client, json }) {
    if (json) {
      const snapshot = await client.call("api.snapshot", {});
      const { agents, warnings } = await readPools(client, () => client.call("pool.ls", {}));
      return {
        result: { ...snapshot, agents: [...snapshot.agents, ...agents], ...(warnings.length > 0 && { warnings }) },
      };
    }
    if (!canConfirm()) throw invalidRequest("orcr top needs a terminal. For a list instead: orcr agent ls");
    const { Top } = await import("../../top/top.js");
    await new Top(client).run();
    // A kill or a stop that is under way goes on in the server.
    process.exit(0);
  },
});
