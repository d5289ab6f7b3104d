// The fields that many methods take.

import { z } from "zod";
import { DURATION_RULE, durationMs } from "../../../duration.js";
import { MAX_PROMPT_BYTES } from "../protocol.js";
export const duration = z
  .string(`must be ${DURATION_RULE}`)
  .refine((text) => durationMs(text) !== undefined, `must be ${DURATION_RULE}`);

export const target = z.string().max(512).describe("An agent's path, its UUID, or 8 or more characters of its UUID");
export const targets = z
  .array(z.string().max(512))
  .min(1)
  .describe("Paths, UUIDs, or patterns in which * is one segment and ** one or more");

export const pattern = z
  .string()
  .max(512)
  .optional()
  .describe("Only what is at matching paths: * is one segment, and ** one or more");
export const prompt = z
  .string()
  .regex(/\S/, "must not be empty")
  .refine((text) => Buffer.byteLength(text) <= MAX_PROMPT_BYTES, "must be at most 1 MiB; put more in a file");

/** The most ended agents, loops or runs that a listing shows by default. */
export const ENDED_SHOWN = 1000;

export const nothing = z.strictObject({});

export const gitName = z.string().regex(/^(?!-)[^\s\p{Cc}]{1,256}$/u, "must be a branch, a tag or a commit");
export const shellCommand = z
  .string()
  .max(65_536)
  .regex(/^[^\0]*$/, "must not hold a NUL character")
  .regex(/\S/, "must not be empty");
