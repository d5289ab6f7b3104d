import { expect, test } from "vitest";
import { createHome, eventually } from "./support/home.js";

test("a question shows its choices, and takes a number, a choice or free words", async () => {
  const home = await createHome();
  await home.run("fix-login");
  await home.until("fix-login", "idle");
  expect((await home.attempt("agent", "answer", "fix-login", "1")).error.details.reason).toBe("no_question");
  for (const [answer, heard] of [
    ["2", "dev"],
    ["MAIN", "main"],
    ["1", "1"],
    ["a new one", "a new one"],
  ]) {
    const sent = await home.orcr("agent", "send", "fix-login", "--wait", "@question Which branch? | main | dev | 1");
    expect(sent).toMatchObject({ code: 4, stderr: expect.stringContaining("Which branch? 1) main  2) dev  3) 1") });
    expect((await home.attempt("agent", "answer", "fix-login", "a", "b")).error.message).toContain("one answer");
    await home.json("agent", "answer", "fix-login", answer);
    expect(await home.answer("fix-login")).toBe(heard);
  }
  expect(await home.turns("fix-login")).toHaveLength(4);
});

test("send and logs take patterns, and an ended agent suggests resume", async () => {
  const home = await createHome();
  await Promise.all([home.run("my-team/a-1"), home.run("my-team/deadbeef-1"), home.run("other")]);
  const sent = await home.orcr("agent", "send", "my-team/*", "--wait", "@say hello");
  expect(sent.stdout).toContain("==> my-team/a-1 <==\nhello");
  expect(sent.stdout).toContain("==> my-team/deadbeef-1 <==\nhello");
  expect((await home.orcr("agent", "screen", "my-team/a-1")).stdout).toContain("> @say hello");
  expect((await home.orcr("agent", "show", "my-team/a-1")).stdout).toMatch(/^status +idle$/m);

  await home.json("agent", "kill", "my-team/a-1");
  expect((await home.orcr("agent", "send", "my-team/a-1", "more")).stderr).toContain("orcr agent resume /my-team/a-1");
  const { code, result } = await home.attempt("agent", "logs", "**", "--last-response");
  expect(code).toBe(1);
  expect(Object.fromEntries(result.targets.map(({ path, ok }) => [path, ok]))).toEqual({
    "my-team/a-1": true,
    "my-team/deadbeef-1": true,
    other: false,
  });
});

test("a name may look like an id, but cannot start with a hyphen", async () => {
  const home = await createHome();
  const { uuid } = await home.run("deadbeef-12");
  for (const text of ["deadbeef-12", uuid, uuid.slice(0, 13), uuid.toUpperCase()]) {
    expect((await home.get(text)).uuid).toBe(uuid);
    expect((await home.call("agent.ls", { pattern: text })).agents).toMatchObject([{ uuid }]);
  }
  expect((await home.attempt("agent", "run", "--name=-rf")).error.message).toContain('Try "rf"');
});

test("logs show tool calls as they come, once each, until they are pruned", async () => {
  const home = await createHome({ config: { defaults: { permissions: "bypass" } } });
  await home.run("a", "@write note.txt hello\n@run sleep 600");
  const following = home.start(["agent", "logs", "a", "--follow"]);
  await eventually(() => expect(following.output.stdout).toContain("* run sleep 600"));
  await home.killServer();
  await home.json("agent", "kill", "a", "--force");
  const calls = [`* write ${home.cwd}/note.txt`, "* run sleep 600"];
  expect((await following.done).stdout.match(/^\* .*/gm)).toEqual(calls);
  expect((await home.orcr("agent", "logs", "a")).stdout.match(/^\* .*/gm)).toEqual(calls);

  await home.run("stays", "@run echo secret");
  await home.answer("stays");
  expect((await home.turns("stays"))[0].calls).toHaveLength(1);
  await home.json("prune", "--older-than", "1ms");
  expect((await home.turns("stays"))[0].calls).toBeUndefined();
});

test("a script that starts again reuses its agents, and does not kill them if it cannot", async () => {
  const home = await createHome();
  const orcr = home.sdk;
  const first = await home.run("job/a", "@say one");
  expect((await home.run("job/a", "@say two", "--reuse")).uuid).toBe(first.uuid);
  const script = (reuse: boolean) => async () => {
    await orcr.agent.run({ name: "b", cwd: home.cwd, reuse });
    return (await orcr.agent.run({ name: "a", cwd: home.cwd, prompt: "@say two", reuse })).answer();
  };
  await expect(orcr.scope("job", script(false), { killOnThrow: true })).rejects.toThrow("--reuse");
  expect((await home.get("job/b")).status).toBe("ended");
  expect(await orcr.scope("job", script(true), { killOnThrow: true })).toBe("one");
});
