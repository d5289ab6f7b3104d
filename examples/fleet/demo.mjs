// Three mock agents answer a question, and then three tasks land in a scratch repository, one after a conflict.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ORCR = fileURLToPath(new URL("../../dist/orcr/cli/bin.cjs", import.meta.url));
const QUESTION = "Is the refund code ready to ship?";
// The mock costs nothing: it does what the @ lines of its prompt tell it to.
const REVIEWERS = {
  security: "Yes. Every refund is checked against the caller.",
  speed: "Yes. It makes one query for each refund.",
  tests: "Not yet. Nothing covers a refund over the limit.",
};
// The first two start from one commit and write one file, so the second meets a conflict.
const TASKS = [
  ["schema", "Add the discounts table\n@write schema.sql create table discounts;\n@write NEWS Discounts."],
  ["refunds", "Cap refunds\n@write NEWS Discounts, and a cap on refunds.", "--after", "schema", "--base", "start"],
  ["api", "Serve discounts\n@write api.txt GET /discounts", "--after", "schema"],
];

for (const [program, flag] of [
  ["tmux", "-V"],
  ["git", "--version"],
]) {
  if (!spawnSync(program, [flag]).error) continue;
  console.log(
    `\nThe fleet demo is skipped: it needs ${program} (brew install ${program}, or sudo apt install ${program}).`,
  );
  process.exit(0);
}

const scratch = mkdtempSync(join(tmpdir(), "orcr-demo-"));
const [home, shop] = [join(scratch, "home"), join(scratch, "shop")];
for (const folder of [home, shop]) mkdirSync(folder, { mode: 0o700 });
const config = { terminal: "tmux", defaults: { agent: "mock" }, prices: { mock: { input: 3, output: 15 } } };
writeFileSync(join(home, "config.json"), JSON.stringify(config));
// The user's own git settings, such as signing and hooks, have no part in this.
const inherited = Object.entries(process.env).filter(([name]) => !/^(GIT|ORCR)_/.test(name));
const env = {
  ...Object.fromEntries(inherited),
  ORCR_HOME: home,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
};
const git = (...args) => execFileSync("git", args, { cwd: shop, env, encoding: "utf8" });
const run = (args, stdio) => spawnSync(process.execPath, [ORCR, ...args], { cwd: shop, env, stdio });

function orcr(...args) {
  console.log(`$ orcr ${args.map((word) => (/^[\w/-]+$/.test(word) ? word : JSON.stringify(word))).join(" ")}`);
  if (run(args, ["ignore", "inherit", "inherit"]).status !== 0) throw new Error(`orcr ${args[0]} ${args[1]} failed`);
}

function askThree() {
  console.log(`\nThree agents, each in a terminal of its own, are asked: ${QUESTION}\n`);
  for (const [name, answer] of Object.entries(REVIEWERS)) {
    orcr("agent", "run", "--path", `review/${name}`, "-p", `${QUESTION}\n@say ${answer}`);
  }
  orcr("agent", "wait", "review/*", "--timeout", "2m");
  orcr("agent", "logs", "review/*", "--last-response");
}

function landThree() {
  git("init", "-q", "-b", "main");
  git("config", "user.name", "orcr demo");
  git("config", "user.email", "demo@example.com");
  git("commit", "-q", "--allow-empty", "-m", "Open the shop");
  git("tag", "start");
  console.log(
    "\nThree tasks, each in a worktree of its own, land on main. The agent of refunds must mend a conflict.\n",
  );
  for (const [name, prompt, ...flags] of TASKS) orcr("task", "add", "--name", name, "-p", prompt, ...flags, "--land");
  orcr("task", "wait", "**", "--timeout", "5m");
  orcr("task", "ls");
  console.log(`$ git log --oneline\n${git("log", "--oneline")}`);
  orcr("report");
}

// Ctrl-C then fails the running command, and the clean-up below still happens.
process.on("SIGINT", () => {});
try {
  askThree();
  landThree();
} finally {
  run(["task", "rm", "**"], "ignore");
  run(["agent", "kill", "**", "--force"], "ignore");
  run(["server", "stop"], "ignore");
  rmSync(scratch, { recursive: true, force: true });
}
