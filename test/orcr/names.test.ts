import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createHome } from "./support/home.js";

const paths = async (home, ...args: string[]) =>
  (await home.json("agent", "ls", ...args)).agents.map(({ path }) => path);

test("a bad request for an agent is refused, naming the cause, and nothing is stored", async () => {
  const home = await createHome();
  const cases = [
    [{}, /exactly one/],
    [{ name: "a", path: "b" }, /exactly one/],
    [{ name: "a/b" }, /one segment/],
    [{ name: "My-Agent" }, /Try "my-agent"/],
    [{ name: "" }, /not a valid name/],
    [{ name: "x".repeat(65) }, /1 to 64/],
    [{ path: "a/../b" }, /not a valid name/],
    [{ path: "a/*" }, /not a valid name/],
    [{ path: "a/b/c/d/e/f/g/h/i" }, /more than 8 segments/],
    [{ path: Array(5).fill("x".repeat(60)).join("/") }, /at most 256/],
    [{ name: "idle" }, /reserved/],
    [{ path: "unmanaged/a" }, /reserved/],
    [{ name: "a", prompt: " \n" }, /prompt: must not be empty/],
    [{ name: "a", prompt: "é".repeat(2 ** 19 + 1) }, /at most 1 MiB/],
    [{ name: "a", timeout: "10" }, /timeout: .*with a unit/],
    [{ name: "a", gc: "soon" }, /gc: .*immediate/],
    [{ name: "a", model: "--yolo" }, /model: .*dash/],
    [{ name: "a", cwd: join(home.cwd, "missing") }, /missing is not a folder/],
    [{ name: "a", promt: "x" }, /promt/],
  ];
  for (const [input, message] of cases) {
    await expect(home.call("agent.run", { cwd: home.cwd, ...input })).rejects.toMatchObject({
      code: "invalid_request",
      message: expect.stringMatching(message),
    });
  }
  expect(await paths(home, "--all")).toEqual([]);
  expect(readdirSync(join(home.root, "data"))).toEqual([]);
});

test("a path belongs to one active agent, and then names the latest that ended", async () => {
  const home = await createHome();
  const printed = (await home.orcr("agent", "run", "--name", "007", "-p", "007")).stdout;
  expect(printed).toMatch(/^007 [0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}\n$/);
  expect(await home.attempt("agent", "run", "--name", "007")).toMatchObject({
    code: 7,
    error: { code: "state_conflict", details: { reason: "path_in_use" } },
  });
  const first = await home.get("007");
  expect((await home.get(first.uuid.slice(0, 8))).uuid).toBe(first.uuid);
  expect(await home.answer("007")).toBe("mock: 007");
  await home.json("agent", "kill", "007");
  expect((await home.attempt("agent", "send", "007", "hello")).code).toBe(7);

  for (const text of ["again", "and again"]) await home.json("agent", "ask", "--name", "007", "-p", text);
  expect(await home.answer("007")).toBe("mock: and again");
  expect((await home.orcr("agent", "logs", first.uuid.toUpperCase(), "--last-response")).stdout).toBe("mock: 007\n");
  expect(await home.attempt("agent", "logs", "nobody")).toMatchObject({ code: 6, error: { code: "not_found" } });
});

test("patterns match whole segments, and ls filters", async () => {
  const home = await createHome({ config: { concurrency: { max: 1 } } });
  for (const path of ["r", "r/a", "r/a/x", "rr/a", "s/n_{rand}"]) await home.call("agent.run", { path });
  expect(await paths(home, "r/*")).toEqual(["r/a"]);
  expect(await paths(home, "r/**")).toEqual(["r/a", "r/a/x"]);
  expect(await paths(home, "*/a")).toEqual(["r/a", "rr/a"]);
  expect(await paths(home, "s/*")).toEqual([expect.stringMatching(/^s\/n_[a-z0-9]{5}$/)]);
  expect((await home.attempt("agent", "ls", "r*")).error.message).toMatch(/whole segments/);

  expect((await home.orcr("agent", "kill", "r/**")).stdout).toBe("r/a canceled\nr/a/x canceled\n");
  expect(await paths(home, "r/**")).toEqual([]);
  expect(await paths(home, "r/*", "--all")).toEqual(["r/a"]);
  expect(await paths(home, "--status", "ended", "--limit", "1")).toEqual(["r/a/x"]);
  expect(await paths(home, "--status", "queued", "*/a")).toEqual(["rr/a"]);
  expect(await paths(home, "-a", "codex", "--all")).toEqual([]);
  expect((await home.attempt("agent", "wait", "r/**")).code).toBe(6);
});

test("an agent's paths are relative to its scope, and its child knows its parent", async () => {
  const home = await createHome();
  const child = "orcr agent ask --name child --permissions bypass -p '@run env'";
  const parent = await home.run("team/lead", `@run ${child}`, "--permissions", "bypass");
  const lines = (await home.answer("team/lead")).split("\n");
  const { uuid, data_dir } = await home.get("team/child");
  expect(data_dir).toBe(join(home.root, "data/team/child", uuid));
  expect(lines).toEqual(
    expect.arrayContaining([
      `ORCR_HOME=${home.root}`,
      `ORCR_ID=${uuid}`,
      "ORCR_PATH=team/child",
      `ORCR_PARENT_ID=${parent.uuid}`,
      "ORCR_PARENT_PATH=team/lead",
      `ORCR_AGENT_DATA_DIR=${data_dir}`,
    ]),
  );
});

test("an agent gets its caller's environment, less any markers, and none of the server's", async () => {
  const home = await createHome();
  await home.start(["server", "start"], { env: { FOO: "a", ONLY_A: "1", CLAUDECODE: "1" } }).done;
  const env = { FOO: "b", SECRET: "s3cr3t-value", CODEX_THREAD_ID: "7", ORCR_PARENT_ID: "stale" };
  const ask = [
    "agent",
    "ask",
    "--name",
    "a",
    "--permissions",
    "bypass",
    "-p",
    "@run env | grep -v SECRET; echo $SECRET | cut -c1-6",
  ];
  const { stdout } = await home.start(ask, { env }).done;
  expect(stdout.split("\n")).toEqual(expect.arrayContaining(["FOO=b", "s3cr3t"]));
  expect(stdout).not.toMatch(/ONLY_A|CLAUDECODE|CODEX_THREAD_ID|ORCR_PARENT_ID/);

  await home.json("server", "stop");
  const files = readdirSync(home.root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.filter((file) => readFileSync(join(file.parentPath, file.name)).includes(env.SECRET))).toEqual([]);
});
