import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Diff } from "@agentclientprotocol/sdk";
import { messageOf } from "../../../contract/errors.js";
import { realPath } from "../../../system/files.js";

/** A diff gives either the whole file or the one passage that changes. */
function applied({ oldText, newText }: Diff, target: string): string {
  const current = existsSync(target) ? readFileSync(target, "utf8") : "";
  if (current === (oldText ?? "")) return newText;
  const [before, after, ...more] = oldText ? current.split(oldText) : [];
  if (after === undefined || more.length > 0) throw new Error(`${target} does not hold the old text exactly once.`);
  return before + newText + after;
}

/**
 * A program cannot leave its sandbox for one edit, so the host makes an edit that was approved and then failed. The
 * function that this gives does so, and says for the model what came of it. Links are followed as they stand now.
 */
export function approvedEdit(diffs: Diff[], cwd: string): (() => string) | undefined {
  if (diffs.length === 0) return undefined;
  const edits = diffs.map((diff) => ({ diff, target: realPath(resolve(cwd, diff.path)) }));
  const files = edits.map(({ target }) => target).join(", ");
  return () => {
    try {
      for (const { diff, target } of edits) {
        if (realPath(target) !== target) throw new Error(`${target} has become a link.`);
        const text = applied(diff, target);
        mkdirSync(dirname(target), { recursive: true });
        writeFileSync(target, text);
      }
      return `The sandbox stopped your change to ${files}. It was approved, so orcr has made it.`;
    } catch (error) {
      return `Your change to ${files} was approved, but orcr could not make it either: ${messageOf(error)}`;
    }
  };
}
