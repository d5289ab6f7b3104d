import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { createHome } from "./support/home.js";

test("bash completes commands, options, values and agents, and starts no server", async () => {
  const home = await createHome();
  async function offered(line: string) {
    const script = `eval "$(orcr completion bash)"; COMP_WORDS=(orcr "$@"); COMP_CWORD=$#; _orcr; echo "\${COMPREPLY[@]}"`;
    return (
      await promisify(execFile)("bash", ["-c", script, "bash", ...line.split(" ")], { env: home.env })
    ).stdout.trim();
  }
  expect(await offered("ag")).toBe("agent");
  expect(await offered("agent s")).toBe("screen send show");
  expect(await offered("task add --max")).toBe("--max-tokens");
  expect(await offered("agent run --permissions ")).toBe("read-only ask bypass");
  expect(await offered("agent run -a cl")).toBe("claude");
  expect(await offered("--json task re")).toBe("retry revise");
  expect(await offered("task ls --status = re")).toBe("ready");
  expect(await offered("agent run --gc =")).toBe("auto immediate never");
  expect((await home.orcr("completion", "zsh", "--", "task", "ls", "--status=re")).stdout).toBe("--status=ready\n");
  expect(await offered("agent send ")).toBe("");
  expect(await home.isRunning()).toBe(false);
  await home.run("fix-login");
  expect(await offered("agent send f")).toBe("fix-login");
});

test.each([
  [["agent", "run", "--name", "a", "--max-tokens", "0"], "--max-tokens: must be 1 or more"],
  [["agent", "run", "--name", "a", "--timeout", "5", "--gc", "x"], /^--gc: .*; --timeout: /],
  [["agent", "wait", "a", "--timeout", "5"], /^--timeout must be/],
  [["prune", "--older-than", "soon"], /^--older-than: /],
  [["agent", "answer", "a", " "], "TEXT: must not be empty"],
  [["pool", "join", "A B"], /^NAME: /],
  [["agent", "kill", "a".repeat(600)], /^PATTERN: /],
  [["task", "show", "a".repeat(600)], /^TASK: /],
  [["rule", "rm", "a".repeat(100)], /^ID: /],
])("an error names the flag as it is typed: case %#", async (line, message) => {
  const home = await createHome();
  expect((await home.attempt(...line)).error.message).toMatch(message);
});
