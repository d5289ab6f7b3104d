import type { Env } from "../../../contract/protocol.js";
import type { UnmanagedAgent } from "../../../contract/schemas/agent.js";
import { HerdrCommand, type SessionRow } from "../../../terminals/herdr/command.js";
import { ownerOf } from "../../../terminals/herdr/ownership.js";
import { callHerdr } from "../../../terminals/herdr/wire.js";
import { TerminalError, unlessGone } from "../../../terminals/terminal.js";
import { unmanagedPath } from "./found.js";

const CALL_TIMEOUT_MS = 5000;

async function agentsIn({ name, socket_path }: SessionRow): Promise<UnmanagedAgent[]> {
  const listed = await callHerdr(socket_path, "agent.list", {}, CALL_TIMEOUT_MS).catch(unlessGone);
  return (listed?.agents ?? []).map(({ pane_id, agent, agent_status, cwd, foreground_cwd }) => ({
    path: unmanagedPath("herdr", name, pane_id),
    // `done` is idle that nobody has looked at.
    status: agent_status === "done" ? "idle" : agent_status,
    agent: agent ?? "unknown",
    cwd: foreground_cwd ?? cwd ?? null,
    terminal: "herdr",
    location: `${name} ${pane_id}`,
    managed: false,
  }));
}

/** The agents that herdr itself has recognized in the sessions that belong to no orcr home. */
export async function agentsInHerdr({ XDG_CONFIG_HOME }: Env, bin: string): Promise<UnmanagedAgent[]> {
  try {
    const sessions = await new HerdrCommand(bin, { ...process.env, XDG_CONFIG_HOME }).sessions();
    const theirs = sessions.filter(({ running, session_dir }) => running && ownerOf(session_dir) === undefined);
    return (await Promise.all(theirs.map(agentsIn))).flat();
  } catch (error) {
    if (!bin && error instanceof TerminalError && error.fault === "terminal_missing") return [];
    throw error;
  }
}
