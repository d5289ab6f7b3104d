import * as core from "orpc-agent";
import { createMCPServer } from "orpc-agent/mcp";
import { alice, approvals, createOffice } from "./office.mjs";

const { runtime } = createOffice(core);
await createMCPServer(runtime, { createContext: () => alice, approvals, maxMessageBytes: 200_000 }).connect();
