// Adds a home written by this version, when a release changes what is stored: node test/orcr/released/write.mjs NAME
// The homes that are here already never change.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { withHome } from "../../../bench/orcr-home.mjs";
import { makeRepository } from "../../../scripts/repository.mjs";
import { callerWith } from "../support/caller.mjs";
import { readWhole } from "./read.mjs";

const folder = fileURLToPath(new URL(process.argv[2], import.meta.url));
mkdirSync(folder);
const config = { defaults: { agent: "mock" }, permissions: { deny: [{ tool: "shell", command: "git push" }] } };

await withHome({ config }, async ({ base, root, env, orcr }) => {
  const client = callerWith(env);
  const { call, sdk } = client;
  const cwd = "/usr";
  await sdk.ask({ path: "review/api", prompt: 'Review "naïve.ts" 🙂\n\tand say why', cwd });
  await call("agent.run", { name: "crashed", prompt: "@exit 3", cwd });
  await call("agent.run", { name: "careful", prompt: "@run git push", cwd });
  for (const [method, reason] of [["approval.deny", "Not today"], ["approval.approve"]]) {
    await call("agent.send", { target: "careful", prompt: "@escalate sh -c 'echo ran'" });
    while ((await call("approval.ls")).approvals.length === 0) await sleep(50);
    await call(method, { id: (await call("approval.ls")).approvals[0].id, reason });
    await sdk.agent.wait(["careful"]);
  }
  await call("agent.send", { target: "careful", prompt: "@escalate git --version" });
  while ((await call("approval.ls")).approvals.length === 0) await sleep(50);
  await call("approval.approve", { id: (await call("approval.ls")).approvals[0].id, always: "project" });
  await sdk.agent.wait(["careful"]);
  await call("agent.kill", { targets: ["careful"] });

  // Its repository is not kept, so the tasks are ones that have nothing more to do there.
  const repository = join(base, "repository");
  makeRepository({ cwd: repository, env }, {});
  const task = { cwd: repository, land: true, attempts: 1 };
  await call("task.add", { ...task, name: "landed", prompt: "@write a.txt one", check: "test -f a.txt" });
  await call("task.add", { ...task, name: "failed", prompt: "@write b.txt two", check: "echo wrong; exit 1" });
  await call("task.add", { ...task, name: "waiting", prompt: "Later", after: ["failed"] });
  await sdk.task.wait(["**"]);

  // A loop keeps its caller's environment.
  const plain = callerWith({ ORCR_HOME: root, PATH: "/usr/bin:/bin" }, cwd);
  for (const [name, script] of Object.entries({ nightly: "echo out; echo err >&2", broken: "exit 3" })) {
    await plain.call("loop.create", { name, cron: "30 2 * * *", tz: "America/New_York", argv: ["sh", "-c", script] });
    await call("loop.run.start", { name });
  }
  while ((await call("api.snapshot")).runs.length > 0) await sleep(50);
  await call("loop.pause", { names: ["nightly"] });
  await call("loop.rm", { names: ["broken"] });

  orcr("server", "stop");
  for (const name of ["config.json", "orcr.db", "governance.db", "loops"]) {
    cpSync(join(root, name), join(folder, name), { recursive: true });
  }
  writeFileSync(`${folder}.json`, `${JSON.stringify(await readWhole(client), null, 2)}\n`);
});
