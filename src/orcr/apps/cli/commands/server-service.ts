import * as service from "../../../client/local/service.js";
import { command } from "../command.js";
import { warn } from "../output.js";

export const enable = command({
  name: "server enable",
  summary: "Start the server at login, so that loops fire after a reboot",
  examples: ["orcr server enable"],
  async run({ client, json }) {
    const result = await service.enable(client);
    if (result.problem && !json) warn(`${result.manager} has not taken it up yet. ${result.problem}`);
    const linger =
      result.manager === "systemd" ? " To have it run while you are logged out: loginctl enable-linger" : "";
    return { result, text: `Wrote ${result.file}, which starts the server at login.${linger}` };
  },
});

export const disable = command({
  name: "server disable",
  summary: "Undo server enable",
  examples: ["orcr server disable"],
  async run({ client }) {
    const result = service.disable(client);
    const text = result.removed ? `Removed ${result.file}. A running server carries on.` : "The server is not enabled.";
    return { result, text };
  },
});
