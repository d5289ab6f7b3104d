// Fans a question out to three mock agents, each in a real terminal, and prints their answers.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ORCR = fileURLToPath(new URL("../../dist/orcr/cli/bin.cjs", import.meta.url));
const QUESTION = "Is the refund code ready to ship?";
// The mock costs nothing: it answers what its @say line tells it to.
const REVIEWERS = {
  security: "Yes. Every refund is checked against the caller.",
  speed: "Yes. It makes one query for each refund.",
  tests: "Not yet. Nothing covers a refund over the limit.",
};

if (spawnSync("tmux", ["-V"]).error) {
  console.log("\nThe fleet demo is skipped: it needs tmux (brew install tmux, or sudo apt install tmux).");
  process.exit(0);
}

const home = mkdtempSync(join(tmpdir(), "orcr-demo-"));
writeFileSync(join(home, "config.json"), JSON.stringify({ terminal: "tmux" }));
const run = (args, stdio) =>
  spawnSync(process.execPath, [ORCR, ...args], { env: { ...process.env, ORCR_HOME: home }, stdio });

function orcr(...args) {
  console.log(`$ orcr ${args.map((word) => (/^[\w/-]+$/.test(word) ? word : JSON.stringify(word))).join(" ")}`);
  if (run(args, ["ignore", "inherit", "inherit"]).status !== 0) throw new Error(`orcr ${args[0]} ${args[1]} failed`);
}

// Ctrl-C then fails the running command, and the clean-up below still happens.
process.on("SIGINT", () => {});
try {
  console.log(`\nThree agents, each in a terminal of its own, are asked: ${QUESTION}\n`);
  for (const [name, answer] of Object.entries(REVIEWERS)) {
    orcr("agent", "run", "--path", `review/${name}`, "-a", "mock", "-p", `${QUESTION}\n@say ${answer}`);
  }
  orcr("agent", "wait", "review/*", "--timeout", "1m");
  for (const name of Object.keys(REVIEWERS)) orcr("agent", "logs", `review/${name}`, "--last-response");
} finally {
  run(["agent", "kill", "**", "--force"], "ignore");
  run(["server", "stop"], "ignore");
  rmSync(home, { recursive: true, force: true });
}
