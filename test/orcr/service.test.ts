// Every test has a scratch HOME, and stand-ins for systemctl and launchctl first on its PATH.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ensureProgram } from "../../scripts/programs.mjs";
import { createHome, eventually, ORCR } from "./support/home.js";

async function setUp({ name = "home", exitCode = 0 } = {}) {
  const home = await createHome({ name, env: { API_KEY: "hunter_two" } });
  const calls = join(home.base, "calls");
  for (const program of ["systemctl", "launchctl"]) {
    const script = `#!/bin/sh\necho "$*" >> "${calls}"\necho "no bus" >&2\nexit ${exitCode}\n`;
    writeFileSync(join(home.base, "bin", program), script, { mode: 0o755 });
  }
  return { home, calls: () => readFileSync(calls, "utf8") };
}

const isLinux = process.platform === "linux";
const onLinux = test.runIf(isLinux);
// Outside any test, since an install can take longer than a test may.
const SYSTEMD_ANALYZE = isLinux && ensureProgram("systemd-analyze", { apt: "systemd" });

onLinux.each([".orcr", 'a "home" of 100% $USER é\\'])(
  "enable writes a unit that systemd accepts for %s",
  async (name) => {
    const { home, calls } = await setUp({ name });
    const { file, problem } = await home.json("server", "enable");
    const link = join(dirname(file), "default.target.wants", basename(file));
    expect(dirname(file)).toBe(join(home.base, ".config/systemd/user"));
    expect(basename(file)).toMatch(name === ".orcr" ? /^orcr\.service$/ : /^orcr-\w{8}\.service$/);
    expect([problem, realpathSync(link)]).toEqual([null, file]);
    expect(calls()).toBe(`--user daemon-reload\n--user start ${basename(file)}\n`);
    expect(readFileSync(file, "utf8")).not.toContain("hunter_two");

    const runtime = join(home.base, "runtime");
    mkdirSync(runtime, { mode: 0o700 });
    const verify = (level) =>
      spawnSync(SYSTEMD_ANALYZE, ["--user", "--man=no", "verify", file], {
        env: { HOME: home.base, XDG_RUNTIME_DIR: runtime, SYSTEMD_LOG_LEVEL: level },
        encoding: "utf8",
      });
    const { status, stderr } = verify("warning");
    expect([status, stderr.split("\n").filter((line) => line.includes("orcr"))]).toEqual([0, []]);
    // At this level it prints the unit as it understood it.
    const { stdout } = verify("debug");
    expect(stdout).toContain(`Environment: ORCR_HOME=${home.root}\n`);
    expect(stdout).toContain("KillMode: process");

    expect(await home.json("server", "enable")).toMatchObject({ file });
    expect(await home.json("server", "disable")).toMatchObject({ removed: true });
    expect([file, link].map(existsSync)).toEqual([false, false]);
    expect(await home.json("server", "disable")).toMatchObject({ removed: false });
  },
);

onLinux("the unit's command serves the home, and ends well on TERM", async () => {
  const { home } = await setUp();
  const unit = readFileSync((await home.json("server", "enable")).file, "utf8");
  const [program, ...args] = /^ExecStart=(.*)/m
    .exec(unit)[1]
    .match(/"[^"]*"/g)
    .map(JSON.parse);
  const env = Object.fromEntries([...unit.matchAll(/^Environment="(\w+)=(.*)"/gm)].map(([, ...pair]) => pair));
  const service = spawn(program, args, { env: { ...env, HOME: home.base } });
  let said = "";
  service.stderr.on("data", (text) => (said += text));
  await eventually(() => expect(said).toContain(`Serving ${home.root}`));
  service.kill("SIGTERM");
  expect(await once(service, "exit")).toEqual([0, null]);
});

onLinux("enable says so when systemd cannot be reached", async () => {
  const { home } = await setUp({ exitCode: 1 });
  expect(await home.orcr("server", "enable")).toMatchObject({ code: 0, stderr: expect.stringMatching(/no bus/) });
});

test("on macOS it writes a launchd agent", async () => {
  const { home, calls } = await setUp({ name: "R&D <home>" });
  const { platform } = process;
  Object.defineProperty(process, "platform", { value: "darwin" });
  onTestFinished(() => void Object.defineProperty(process, "platform", { value: platform }));
  const { file } = await home.sdk.server.enable();
  expect(dirname(file)).toBe(join(home.base, "Library/LaunchAgents"));
  const plist = readFileSync(file, "utf8");
  expect(plist).toContain(`<string>${ORCR}</string>`);
  expect(plist).toContain("/R&#38;D &#60;home&#62;</string>");
  expect(calls()).toBe(`bootstrap gui/${process.getuid()} ${file}\n`);
  expect([(await home.sdk.server.disable()).removed, existsSync(file)]).toEqual([true, false]);
});

test("an agent may not enable the server", async () => {
  const { home } = await setUp();
  await home.run("worker", "@run orcr server enable", "--permissions", "bypass");
  expect(await home.answer("worker")).toMatch(/forbidden/);
});
