import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tell } from "../support/governance.js";
import { createHome } from "../support/home.js";
import { loopsOf } from "../support/loops.js";

test("resume brings an ended agent back as itself, once, if its path is free", async () => {
  const home = await createHome({ config: { defaults: { permissions: "bypass" } } });
  const { uuid } = await home.json("agent", "ask", "--name", "a", "-p", "first");
  const { session_id } = await home.until("a", "ended");
  await home.run("a");
  expect(await home.attempt("agent", "resume", uuid)).toMatchObject({
    code: 7,
    error: { details: { reason: "path_in_use" } },
  });
  expect(await home.attempt("agent", "resume", "a")).toMatchObject({ error: { details: { reason: "agent_active" } } });
  await home.json("agent", "kill", "a");

  await home.start(["agent", "resume", uuid, "-p", "@run printenv FRESH"], { env: { FRESH: "yes" } }).done;
  expect(await home.answer("a")).toBe("yes");
  expect(await home.get("a")).toMatchObject({ uuid, session_id, status: "idle", gc: "auto", exit_reason: null });
  expect(await tell(home, "a", "third")).toBe("mock: third");
  expect((await home.turns("a")).map(({ prompt }) => prompt)).toEqual(["first", "@run printenv FRESH", "third"]);
  await home.call("agent.kill", { targets: ["a"] });
  const race = await Promise.allSettled([1, 2].map(() => home.call("agent.resume", { target: uuid })));
  expect(race.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
});

test("usage sums the turns' tokens", async () => {
  const home = await createHome();
  const paths = ["team/a", "team/b", "other"];
  await Promise.all(paths.map((path) => home.run(path, `a prompt for ${path}`)));
  await tell(home, "team/a", "and one more");
  await home.json("agent", "wait", "**");
  const used = await Promise.all(paths.map(async (path) => (await home.turns(path)).flatMap(({ usage }) => usage)));
  const [a, b, other] = used.map((all) => all.reduce((sum, { output }) => sum + output, 0));
  expect(Math.min(a, b, other)).toBeGreaterThan(0);
  const { rows, total } = await home.json("usage");
  expect(total.output).toBe(a + b + other);
  expect(rows[0]).toMatchObject({
    path: "other",
    provider: "mock",
    day: expect.stringMatching(/^\d{4}-\d\d-\d\d$/),
    output: other,
  });
  expect((await home.json("usage", "team/*", "--by", "provider")).rows).toMatchObject([
    { provider: "mock", output: a + b },
  ]);
  expect((await home.json("usage", "--since", "1ms")).rows).toEqual([]);
  expect((await home.orcr("usage", "--by", "model")).stdout).toMatch(/^MODEL +INPUT.*\ntotal/s);
  expect(await home.attempt("usage", "--by", "colour")).toMatchObject({ code: 1 });
});

test("resume keeps out of a loop's name, and out of a run that is being stopped", async () => {
  const home = await createHome({ config: { timings: { run_term_grace: "5m" } } });
  const loops = loopsOf(home);
  await home.json("agent", "ask", "--path", "job/old", "-p", "hi");
  const script = "trap '' TERM; orcr agent ask --name a -p hi; until [ -e done ]; do sleep 0.1; done";
  const run = await loops.launch("job", script);
  await expect(home.call("agent.resume", { target: "job/old" })).rejects.toThrow(/reserved.*loop's name/);

  await loops.printed(run);
  const stopped = home.call("loop.run.stop", { name: "job" });
  await loops.until(run, "stopping");
  const resume = () => home.call("agent.resume", { target: `${run.path}/a` });
  const refusal = await resume().catch((error) => error);
  writeFileSync(join(home.cwd, "done"), "");
  await stopped;
  expect(refusal).toMatchObject({ details: { reason: "run_stopping" } });
  expect((await resume()).agent.exit_reason).toBeNull();
});
