import { z } from "zod";
import { STATUSES } from "../agent.js";
export const worktreeView = z.object({
  /** These three are its agent's. */
  uuid: z.string(),
  path: z.string(),
  status: z.enum(STATUSES),
  state: z.enum(["open", "landed", "discarded"]),
  folder: z.string(),
  branch: z.string(),
  /** The commit that it started from. */
  base: z.string(),
  /** The branch that it lands on. */
  target: z.string().nullable(),
});

export const workDiff = z.object({
  files: z.array(
    z.object({ path: z.string(), renamed_from: z.string().optional(), added: z.number(), removed: z.number() }),
  ),
  patch: z.string(),
  truncated: z.boolean().describe("Whether the patch was cut, at 8 MiB"),
  digest: z.string().describe("Names these changes, so that worktree.land can be held to them"),
});

export type WorktreeView = z.output<typeof worktreeView>;
export type WorkDiff = z.output<typeof workDiff>;
