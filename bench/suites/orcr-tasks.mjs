// What a landing costs beside the same git commands by hand, and what a long backlog adds to it and to `task add`.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createOrcr } from "orpc-agent/orcr";
import { reportRatio } from "../measure.mjs";
import { withHome } from "../orcr-home.mjs";

const ROUNDS = 7;
const BY_HAND = `cd "$1" && git add -A && git commit -qm work && git rebase -q main && sh -c "test -f work-$2" &&
  cd "$0" && git merge -q --ff-only "$2" && git worktree remove "$1" && git branch -qd "$2"`;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const inRepository = (files, work) =>
  withHome({ config: { defaults: { agent: "mock" } } }, async ({ base, env, orcr: command }) => {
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
    async function land(how = (target, check) => orcr.worktree.land({ target, check })) {
      const name = `t${made++}`;
      await orcr.task.add({ name, cwd, prompt: `@write work-${name} x` });
      await orcr.task.wait(name);
      moveOn();
      return timed(() => how(name, `test -f work-${name}`));
    }
    function landByHand() {
      const [name, folder] = [`h${made++}`, join(base, "by-hand")];
      git("worktree", "add", "-qb", name, folder);
      writeFileSync(join(folder, `work-${name}`), "x");
      moveOn();
      return timed(() => execFileSync("sh", ["-c", BY_HAND, cwd, folder, name], { env }));
    }
    await work({ cwd, orcr, command, land, landByHand });
  });

for (const files of [100, 5000]) {
  await inRepository(files, async ({ command, land, landByHand }) => {
    const [sdk, cli, hand] = [[], [], []];
    for (let round = 0; round < ROUNDS; round++) {
      sdk.push(await land());
      cli.push(await land((target, check) => command("worktree", "land", target, "--check", check)));
      hand.push(await landByHand());
    }
    reportRatio(`a landing among ${files} files, against git by hand: SDK`, median(sdk), median(hand), { atMost: 1.5 });
    reportRatio(`a landing among ${files} files, against git by hand: command`, median(cli), median(hand), {
      atMost: 1.5,
    });
  });
}

await inRepository(100, async ({ cwd, orcr, land }) => {
  await orcr.task.add({ name: "first", cwd, prompt: "@write first x" });
  await orcr.task.wait("first");
  let waiting = 0;
  const add = () => orcr.task.add({ name: `w${waiting++}`, cwd, prompt: "Later", after: ["first"] });
  async function costsWith(count) {
    while (waiting < count) await add();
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
