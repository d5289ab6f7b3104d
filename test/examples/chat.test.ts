import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codeBlocks, root } from "../support/docs.js";

// The example itself is run in a browser, by test/live/chat.
test("the guide shows all of the chat's glue, which is under 15 lines", () => {
  const source = readFileSync(join(root, "examples/chat/agent.ts"), "utf8");
  const glue = source.slice(source.indexOf("\n\n") + 2);
  expect(codeBlocks("docs/chat.md")).toEqual([glue]);
  expect(glue.trim().split("\n").length).toBeLessThan(15);
});
