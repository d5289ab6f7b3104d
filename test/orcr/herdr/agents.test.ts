import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codeBlocks } from "../../support/docs.js";
import { createHome, eventually } from "../support/home.js";
import { REAL_HERDR, scratchHerdr } from "./support.js";

async function setUp(config = {}, env = {}, herdr = scratchHerdr()) {
  const home = await createHome({ config, env: { XDG_CONFIG_HOME: herdr.folder, ...env } });
  symlinkSync(herdr.bin, join(home.base, "bin", "herdr"));
  const running = () => herdr.sessions().flatMap(({ name, running }) => (running ? name : []));
  return { herdr, home, running };
}

for (const [where, real] of [["the stand-in"], ["a real herdr", REAL_HERDR ?? false]]) {
  test.skipIf(real === false)(`ask goes through ${where}, and leaves no pane`, async () => {
    const config = JSON.parse(codeBlocks("docs/orcr/terminals.md", "json")[0]);
    const { herdr, home, running } = await setUp(config, {}, scratchHerdr(real));
    const asked = await home.orcr("agent", "ask", "--name", "fix", "-p", "What is\nwrong?");
    expect(asked).toEqual({ code: 0, stdout: "mock: What is\nwrong?\n", stderr: "" });
    expect((await home.get("fix")).terminal).toBe("herdr");
    expect(running()).toEqual(["agents"]);
    await eventually(async () => expect((await herdr.call("agents", "pane.list")).panes).toEqual([]));
  });
}

test("an agent outlives orcr's server and a change of terminal, and is lost with herdr's", async () => {
  const { herdr, home } = await setUp({ terminal: "herdr" });
  await home.run("old", "@hang");
  await home.until("old", "working");
  home.configure({});
  await home.killServer();
  await home.run("new");
  await home.json("agent", "interrupt", "old");
  await home.json("agent", "send", "old", "still there?");
  expect(await home.answer("old")).toBe("mock: still there?");
  expect([(await home.get("old")).terminal, (await home.get("new")).terminal]).toEqual(["herdr", "tmux"]);
  herdr.stop("orcr");
  expect((await home.until("old", "ended")).exit_reason).toBe("lost");
});

test("the variables beat the file, and choose herdr", async () => {
  const herdr = scratchHerdr();
  const env = { ORCR_HERDR_BIN: herdr.bin, ORCR_HERDR_SESSION: "from_env" };
  const { home, running } = await setUp({ herdr: { bin: "/missing", session: "from_file" } }, env, herdr);
  await home.json("agent", "ask", "--name", "a", "-p", "hello");
  expect(running()).toEqual(["from_env"]);
});

test("auto is tmux, and herdr where there is no tmux", async () => {
  const { home } = await setUp();
  const terminal = async (env) => {
    const { result } = JSON.parse((await home.start(["server", "status", "--json"], { env }).done).stdout);
    await home.json("server", "stop");
    return result.terminal;
  };
  expect(await terminal({})).toBe("tmux");
  expect(await terminal({ PATH: join(home.base, "bin") })).toBe("herdr");
});

test("a missing herdr, or a session that is not this home's, is refused before anything is queued", async () => {
  const { herdr, home } = await setUp({ herdr: { bin: "/missing/herdr" } });
  await herdr.start("mine");
  const refusal = async () => {
    const { code, error } = await home.attempt("agent", "run", "--name", "a");
    return [code, error?.details.cause];
  };
  expect(await refusal()).toEqual([2, "terminal_missing"]);
  for (const session of ["mine", "default"]) {
    home.configure({ herdr: { session } });
    await home.json("server", "reload");
    expect(await refusal()).toEqual([2, "config_invalid"]);
  }
  expect((await home.json("agent", "ls", "--all")).agents).toEqual([]);
});
