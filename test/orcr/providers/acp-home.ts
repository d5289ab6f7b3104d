import { fileURLToPath } from "node:url";
import { createHome } from "../support/home.js";

/** The command of the small agent that stands for any program that speaks the protocol. */
export const ACP_AGENT = [process.execPath, fileURLToPath(new URL("acp-agent.mjs", import.meta.url))];

/** A home whose default provider, `small`, is that agent with `flags`. */
export const acpHome = ({ flags = [], settings = {}, defaults = {}, ...config } = {}) =>
  createHome({
    config: {
      ...config,
      defaults: { agent: "small", providers: { small: { acp: [...ACP_AGENT, ...flags], ...settings } }, ...defaults },
    },
  });

/** The script's line that writes `bytes` straight to the program's output. */
export const emit = (bytes: string | Uint8Array) => `@emit ${Buffer.from(bytes).toString("base64")}`;

/** What the shared provider suite must know of any program that runs under the host. */
export const HOST_TRAITS = {
  dialog: /\[permission\]/,
  asReceived: (prompt: string) => prompt.replace(/^\//, "\\/"),
};
