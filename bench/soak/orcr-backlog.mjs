// The soak's tasks: they depend on each other and conflict, in a repository whose owner has uncommitted changes.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const MOST_OPEN = 3;
const PATIENCE_MS = 240_000;
const UNSAVED = "The owner has not committed this.\n";

/** Adds its name to a shared list, or settles the conflict there. It does the same however often it runs. */
const jobOf = (name) => `@run mkdir -p done; echo x > done/${name}; ls done | sort > list`;
const checkOf = (name) => `test -s done/${name} && test "$(ls done | sort)" = "$(cat list)"`;

export function startBacklog({ call, env, cwd }) {
  const git = (...args) => execFileSync("git", args, { cwd, env, encoding: "utf8" }).trim();
  mkdirSync(cwd);
  git("init", "-qb", "main");
  writeFileSync(join(cwd, "notes"), "");
  git("add", ".");
  git("-c", "user.name=owner", "-c", "user.email=owner@example.com", "commit", "-qm", "base");
  writeFileSync(join(cwd, "notes"), UNSAVED);
  const [names, failures, retried] = [[], [], []];
  const list = async () => (await call("task.ls")).tasks;

  /** Gives the tasks that have not landed. With `mayFail`, a failure is no fault, so long as a retry lands. */
  async function unlanded({ mayFail }) {
    const open = (await list()).filter(({ status }) => status !== "landed");
    for (const { path, reason } of open.filter(({ status }) => status === "failed")) {
      (mayFail ? retried : failures).push(`${path}: ${reason}`);
      // If a kill cuts this short, the next look finds the task again.
      await call("task.retry", { targets: [path] }).catch(() => {});
    }
    return open;
  }

  return {
    async step(options = {}) {
      if ((await unlanded(options)).length >= MOST_OPEN) return;
      const name = `t${names.length}`;
      const after = Math.random() < 0.3 ? names.slice(-1) : [];
      const review = Math.random() < 0.3 ? { review: "mock", reviewPrompt: "@say APPROVE" } : {};
      const agent = Math.random() < 0.3 ? "small" : "mock";
      const work = { prompt: jobOf(name), check: checkOf(name), land: true, attempts: 20 };
      await call("task.add", { name, cwd, agent, after, ...work, ...review });
      names.push(name);
    },

    async settle(options = {}) {
      const end = Date.now() + PATIENCE_MS;
      while (Date.now() < end && (await unlanded(options)).length > 0) await sleep(500);
    },

    summary: () => [`${names.length} tasks, and ${retried.length} retries after a full disk`, ...retried].join("\n  "),

    async faults() {
      const found = [...failures];
      const commits = git("rev-list", "--reverse", "main").split("\n").slice(1);
      const order = commits.map((commit) => git("show", "--name-only", "--format=", commit, "--", "done").slice(5));
      if (`${order.toSorted()}` !== `${names.toSorted()}`) found.push(`main has ${order}`);
      for (const [index, commit] of commits.entries()) {
        const listed = git("show", `${commit}:list`).split("\n");
        if (`${listed.sort()}` !== `${order.slice(0, index + 1).sort()}`) found.push(`${commit} fails the check`);
      }
      for (const { path, status, reason, after, commit } of await list()) {
        if (commit !== commits[order.indexOf(path)] || status !== "landed")
          found.push(`${path} is ${status}: ${reason}`);
        if (after.some((need) => order.indexOf(need) > order.indexOf(path))) found.push(`${path} landed early`);
      }
      const left = [git("status", "--porcelain"), git("branch"), readFileSync(join(cwd, "notes"), "utf8")];
      if (`${left}` !== `${["M notes", "* main", UNSAVED]}`) found.push(`the repository is left with ${left}`);
      // What a retry discards is kept until it is pruned.
      await call("prune", { olderThan: "1ms" });
      return found;
    },
  };
}
