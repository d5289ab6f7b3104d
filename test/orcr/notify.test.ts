import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codeBlocks } from "../support/docs.js";
import { pending } from "./support/governance.js";
import { createHome, eventually } from "./support/home.js";
import { RARELY } from "./support/loops.js";

const recording = { notify: { command: ["/bin/sh", "-c", "cat >> heard"] } };
const heard = ({ root }) =>
  existsSync(join(root, "heard"))
    ? readFileSync(join(root, "heard"), "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
    : [];
const logged = (home, text) => eventually(async () => expect((await home.orcr("server", "logs")).stdout).toMatch(text));

test("the command hears once of a blocked agent, and nothing of one that finishes", async () => {
  const home = await createHome({ config: recording });
  await home.json("agent", "ask", "--name", "fine", "-p", "hello");
  await home.run("stuck", "@fail limit");
  await eventually(() => expect(heard(home)).toHaveLength(1));
  await home.json("agent", "kill", "stuck");
  await home.run("asking", "@fetch https://example.com/");
  const [{ id }] = await pending(home);
  await eventually(() =>
    expect(heard(home)).toMatchObject([
      { type: "agent.status", path: "stuck", agent: { status: "blocked", blocked_kind: "limit" } },
      { type: "agent.status", path: "asking", agent: { blocked_kind: "permission", approval_id: id } },
    ]),
  );
});

test("it hears of runs that fail or time out, and not of one that succeeds", async () => {
  const home = await createHome({ config: recording });
  const loops = {
    good: ["--", "true"],
    bad: ["--", "sh", "-c", "exit 3"],
    slow: ["--timeout", "300ms", "--", "sleep", "60"],
  };
  for (const [name, rest] of Object.entries(loops)) {
    await home.json("loop", "create", name, RARELY, ...rest);
    await home.json("loop", "run", "start", name);
  }
  const outcomes = () => heard(home).map(({ run }) => `${run.loop} ${run.status}`);
  await eventually(() => expect(outcomes().sort()).toEqual(["bad failed", "slow timeout"]));
});

test("a command that is missing or fails is logged, and a reload replaces it", async () => {
  const home = await createHome({ config: { notify: { command: ["no-such-notifier"] } } });
  await home.run("first", "@fail error");
  await logged(home, /notify.command failed: .*no-such-notifier/);
  home.configure({ notify: { command: ["/bin/sh", "-c", "echo no network >&2; exit 9"] } });
  await home.json("server", "reload");
  await home.run("second", "@fail error");
  await logged(home, "notify.command failed: exit code 9: no network");
});

test("the documented command works", async () => {
  const home = await createHome({ config: JSON.parse(codeBlocks("docs/orcr/top.md", "json")[0]) });
  await home.run("stuck", "@fail login");
  await eventually(() =>
    expect(readFileSync(join(home.base, "orcr-alerts.jsonl"), "utf8")).toContain('"path":"stuck"'),
  );
});
