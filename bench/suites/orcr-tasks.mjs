// What a landing costs beside the same git commands by hand, and what a long backlog adds to it and to `task add`.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createOrcr } from "orpc-agent/orcr";
import { TaskRepository } from "../../dist/orcr/features/tasks/repository.js";
import { MIGRATIONS } from "../../dist/orcr/server/migrations.js";
import { Store } from "../../dist/orcr/system/store/store.js";
import { median, reportAdded, reportRatio } from "../measure.mjs";
import { withHome } from "../orcr-home.mjs";

const ROUNDS = 7;
const BY_HAND = `cd "$1" && git add -A && git commit -qm work && git rebase -q main &&
  cd "$0" && git merge -q --ff-only "$2" && git worktree remove "$1" && git branch -qd "$2"`;

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const inRepository = (files, work) =>
  withHome({ config: { defaults: { agent: "mock" } } }, async ({ base, root, env, orcr: command }) => {
    const cwd = join(base, "repository");
    const git = (...args) => execFileSync("git", args, { cwd, env });
    for (let i = 0; i < files; i++) {
      mkdirSync(join(cwd, `d${i % 50}`), { recursive: true });
      writeFileSync(join(cwd, `d${i % 50}`, `${i}.js`), `export const n = ${i};\n`.repeat(100));
    }
    git("init", "-qb", "main");
    git("config", "user.name", "owner");
    git("config", "user.email", "owner@example.com");
    git("add", ".");
    git("commit", "-qm", "base");
    const orcr = createOrcr({ env });
    let made = 0;
    /** The branch moves on before each landing, so that each has to rebase. */
    function moveOn() {
      writeFileSync(join(cwd, "d0", "0.js"), `${made}`);
      git("commit", "-qam", "meanwhile");
    }
    /** Times the landing of a task that is ready. */
    async function land(how = (target) => orcr.worktree.land({ target })) {
      const name = `t${made++}`;
      await orcr.task.add({ name, cwd, prompt: `@write work-${name} x` });
      await orcr.task.wait(name);
      moveOn();
      return timed(() => how(name));
    }
    function landByHand() {
      const [name, folder] = [`h${made++}`, join(base, "by-hand")];
      git("worktree", "add", "-qb", name, folder);
      writeFileSync(join(folder, `work-${name}`), "x");
      moveOn();
      return timed(() => execFileSync("sh", ["-c", BY_HAND, cwd, folder, name], { env }));
    }
    await work({ cwd, root, orcr, command, land, landByHand });
  });

for (const files of [100, 5000]) {
  await inRepository(files, async ({ orcr, command, land, landByHand }) => {
    const [sdk, cli, checked, hand] = [[], [], [], []];
    for (let round = 0; round < ROUNDS; round++) {
      sdk.push(await land());
      cli.push(await land((target) => command("worktree", "land", target)));
      hand.push(await landByHand());
      if (files === 100) checked.push(await land((target) => orcr.worktree.land({ target, check: "true" })));
    }
    const what = `a landing among ${files} files, against git by hand`;
    reportRatio(`${what}: SDK`, median(sdk), median(hand), { atMost: 1.5 });
    reportRatio(`${what}: command`, median(cli), median(hand), { atMost: 1.5 });
    if (checked.length > 0)
      reportAdded("a landing with a sandbox for its check, against none", median(checked), median(sdk));
  });
}

await inRepository(100, async ({ cwd, root, orcr, command, land }) => {
  await orcr.task.add({ name: "first", cwd, prompt: "@write first x" });
  await orcr.task.wait("first");
  const add = () => orcr.task.add({ name: "w{rand}", cwd, prompt: "Later", after: ["first"] });

  /** Stores copies of a real waiting task, since adding so many one by one would take a minute. */
  async function addCopies(count) {
    const { task } = await add();
    command("server", "stop");
    const store = new Store(join(root, "orcr.db"), MIGRATIONS);
    const tasks = new TaskRepository(store, { add() {} }, () => undefined);
    const [first, waiting] = [tasks.at("first"), tasks.get(task.id)];
    store.transaction(() => {
      for (const id of Array.from({ length: count - 1 }, () => randomUUID())) {
        tasks.add({ ...waiting, id, path: id }, [first]);
        copyFileSync(join(root, "tasks", task.id), join(root, "tasks", id));
      }
    });
    store.close();
  }

  async function costsWith(count) {
    await addCopies(count);
    const [adds, landings] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      adds.push(await timed(add));
      landings.push(await land());
    }
    return [median(adds), median(landings)];
  }
  const [few, many] = [await costsWith(10), await costsWith(10_000)];
  reportRatio("task add with 10,000 waiting, against 10", many[0], few[0], { atMost: 2 });
  reportRatio("a landing with 10,000 waiting, against 10", many[1], few[1], { atMost: 2 });
});
