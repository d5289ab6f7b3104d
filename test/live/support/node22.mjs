import { ensureProgram } from "../../../scripts/programs.mjs";

/** A Node of version 22 or later, which pi, Mastra and the MCP conformance suite need. */
export const node22 = () =>
  Number.parseInt(process.versions.node, 10) >= 22
    ? process.execPath
    : ensureProgram("node", { conda: "nodejs=22", usePath: false });
