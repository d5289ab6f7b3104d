import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("each parser takes generated input within its cap on time and memory", async () => {
  const script = fileURLToPath(new URL("fuzz.mjs", import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, ["--max-old-space-size=256", script], {
    timeout: 170_000,
  });
  expect(stdout.match(/inputs/g)).toHaveLength(7);
}, 180_000);
