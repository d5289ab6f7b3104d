import { children } from "../features/agents/children.js";
import { worktrees } from "../features/worktrees/index.js";
import { homeWatch } from "./home-watch.js";
import { mcpForAgents } from "./mcp-for-agents.js";
import { notify } from "./notify.js";
import type { Server } from "./server.js";

/** Starts one part of the server, and may return what stops it. */
export type Service = (server: Server) => undefined | Stop | Promise<undefined | Stop>;
export type Stop = () => void | Promise<void>;

const fleet: Service = async (server) => {
  await server.fleet.start();
  return () => server.fleet.stop();
};

const loops: Service = (server) => {
  server.loops.start();
  return () => server.loops.stop();
};

const inbox: Service = (server) => server.inbox.start();

/** Started in this order, before the socket opens, and stopped in reverse. Whatever extends the fleet goes before it. */
export const SERVICES: Service[] = [homeWatch, children, worktrees, mcpForAgents, inbox, notify, fleet, loops];
