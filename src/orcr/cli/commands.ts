import type { Command } from "./command.js";

type Entry = [summary: string, load: () => Promise<Command>];

/** Every command. Only the one that runs is loaded. */
// biome-ignore format: one line a command
export const COMMANDS: Record<string, Entry> = {
  "agent run": ["Start an agent, and return at once", async () => (await import("./commands/agent-run.js")).run],
  "agent ask": ["Start an agent, print its answer, and end it", async () => (await import("./commands/agent-run.js")).ask],
  "agent send": ["Give an agent another prompt", async () => (await import("./commands/agent-control.js")).send],
  "agent wait": ["Wait until agents finish their turns, block or end", async () => (await import("./commands/agent-wait.js")).wait],
  "agent logs": ["Read an agent's prompts and answers", async () => (await import("./commands/agent-logs.js")).logs],
  "agent ls": ["List agents", async () => (await import("./commands/agent-ls.js")).ls],
  "agent attach": ["Show an agent's pane in this terminal", async () => (await import("./commands/agent-attach.js")).attach],
  "agent interrupt": ["Cut an agent's turn short", async () => (await import("./commands/agent-control.js")).interrupt],
  "agent kill": ["End agents and all their processes", async () => (await import("./commands/agent-control.js")).kill],
  "loop create": ["Run a program on a schedule, or once", async () => (await import("./commands/loop.js")).create],
  "loop ls": ["List loops", async () => (await import("./commands/loop.js")).ls],
  "loop pause": ["Hold loops' fires", async () => (await import("./commands/loop.js")).pause],
  "loop resume": ["Let paused loops fire again", async () => (await import("./commands/loop.js")).resume],
  "loop rm": ["End loops", async () => (await import("./commands/loop.js")).rm],
  "loop logs": ["Read what a loop's runs printed", async () => (await import("./commands/loop.js")).logs],
  "loop run start": ["Start a run now", async () => (await import("./commands/loop-run.js")).start],
  "loop run stop": ["Stop runs, with their processes and agents", async () => (await import("./commands/loop-run.js")).stop],
  "loop run ls": ["List a loop's runs", async () => (await import("./commands/loop-run.js")).ls],
  "server start": ["Start the server; any other command does so when it needs one", async () => (await import("./commands/server.js")).start],
  "server stop": ["Stop the server, and leave the agents running", async () => (await import("./commands/server.js")).stop],
  "server status": ["Show the server and count its agents", async () => (await import("./commands/server.js")).status],
  "server reload": ["Apply config.json", async () => (await import("./commands/server.js")).reload],
  "server logs": ["Read the server's log", async () => (await import("./commands/server-logs.js")).logs],
  "config show": ["Show each setting and where it comes from", async () => (await import("./commands/config.js")).show],
  "config check": ["Validate config.json", async () => (await import("./commands/config.js")).check],
  "prune": ["Delete ended agents and runs, with their data", async () => (await import("./commands/prune.js")).prune],
  "doctor": ["Check the home, the configuration, the terminal and the providers", async () => (await import("./commands/doctor.js")).doctor],
  "api schema": ["Print the socket's methods as JSON Schema", async () => (await import("./commands/api.js")).schema],
  "api snapshot": ["Print everything that is active, as JSON", async () => (await import("./commands/api.js")).snapshot],
};
