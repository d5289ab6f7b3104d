import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect } from "vitest";

/** The list must name just the files that are there, so no task passes on top of half of another. */
const CHECK = `test "$(ls done | sort)" = "$(cat list-* | sort)"`;

/** Adds its name to a list that others add to, or settles the conflict there. It does the same however often it runs. */
const jobOf = (name: string, list: string) =>
  `mkdir -p done; touch done/${name} ${list}; { grep '^t' ${list}; echo ${name}; } | sort -u > next; mv next ${list}`;

/**
 * Lands `count` seeded tasks, and kills the server soon after about one in `killEvery` of their changes of status.
 * Checks that each landed once, after those that it needs, and that the branch passed at every landing.
 */
export async function landBacklog(home, { count, killEvery, input = {}, prompt = (line) => `@run ${line}` }) {
  const dice = fc.sample(fc.noBias(fc.nat(999)), { seed: 16, numRuns: count * 40 });
  const roll = (sides: number) => dice.pop() % sides;
  const orcr = home.sdk;
  const names = Array.from({ length: count }, (_, index) => `t${index}`);
  for (const [index, name] of names.entries()) {
    const after = index > 3 && roll(3) === 0 ? [names[roll(index)], names[roll(index)]] : [];
    const list = `list-${roll(Math.ceil(count / 8))}`;
    await home.call("task.add", {
      ...input,
      name,
      after,
      prompt: prompt(jobOf(name, list)),
      check: CHECK,
      land: true,
      attempts: 20,
    });
  }

  let kills = 0;
  const watch = await orcr.watch();
  const killing = (async () => {
    for await (const event of watch) {
      // An agent's end is when its check and its landing begin.
      const isMoment =
        event.type === "task.status" || (event.type === "agent.status" && event.agent.status === "ended");
      if (!isMoment || roll(killEvery * 3) !== 0) continue;
      await sleep(roll(300));
      await home.killServer();
      kills++;
    }
  })();
  const { tasks } = await orcr.task.wait("*");
  watch.close();
  await killing;

  expect(tasks.map(({ path, status, changed, reason }) => [path, status, changed, reason])).toEqual(
    names.map((name) => [name, "landed", true, null]),
  );
  const commits = home.git("rev-list", "--reverse", "main").split("\n").slice(1);
  const order = commits.map((commit) =>
    home.git("show", "--name-only", "--format=", commit, "--", "done").replace("done/", ""),
  );
  expect(order.toSorted()).toEqual(names.toSorted());
  for (const { path, after, commit } of tasks) {
    expect(commits[order.indexOf(path)]).toBe(commit);
    for (const other of after) expect(order.indexOf(other)).toBeLessThan(order.indexOf(path));
    const listed = home.git("grep", "-h", "", commit, "--", "list-*").split("\n");
    expect(listed.sort()).toEqual(order.slice(0, order.indexOf(path) + 1).sort());
  }
  expect(home.git("status", "--porcelain")).toBe("");
  await expect
    .poll(async () => [(await home.call("worktree.ls")).worktrees, home.git("branch")])
    .toEqual([[], "* main"]);
  return { kills, tasks };
}
