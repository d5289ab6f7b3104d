import { z } from "zod";
import { TERMINAL_NAMES } from "../../../contract/agent.js";

export const unmanagedAgent = z.object({
  /** `unmanaged/<terminal>/<server or session>/<pane>`. It names the agent in lists, and is no target. */
  path: z.string(),
  status: z.enum(["working", "idle", "blocked", "unknown"]),
  agent: z.string(),
  cwd: z.string().nullable(),
  terminal: z.enum(TERMINAL_NAMES),
  /** The place in the terminal's own words, such as `work:1.0`. */
  location: z.string(),
  managed: z.literal(false),
});

export type UnmanagedAgent = z.output<typeof unmanagedAgent>;

export const unmanagedPath = (...names: string[]) =>
  [
    "unmanaged",
    ...names.map((name) =>
      name
        .toLowerCase()
        .replace(/[^a-z0-9_]/g, "_")
        .slice(0, 64),
    ),
  ].join("/");
