import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createHome, eventually } from "./support/home.js";

describe("config show", () => {
  test("gives every default, and starts no server", async () => {
    const home = await createHome();
    rmSync(join(home.root, "config.json"));
    const { config, sources, warnings } = await home.json("config", "show");
    expect(config).toMatchObject({
      terminal: "auto",
      concurrency: { max: 25, claude: 10 },
      timings: {
        idle_after: "5m",
        kill_after: "10m",
        gc_tick: "30s",
        attach_lease_ttl: "30s",
        run_term_grace: "10s",
        max_starting: "2m",
        approval_ttl: "1h",
      },
      defaults: { agent: "claude", model: "", effort: "", gc: "auto", permissions: "ask" },
      herdr: { bin: "", session: "orcr" },
      permissions: { allow: [], deny: [] },
      limits: { max_depth: 4, max_children: 50 },
      worker: { max_permissions: "ask" },
      logs: { max_bytes: 10 * 2 ** 20, max_files: 5 },
    });
    expect(config.integrations.claude).toEqual({
      fast_turn_grace_ms: 2500,
      idle_stable_ms: 1200,
      transcript_settle_ms: 1500,
      transcript_freshness_timeout_ms: 15_000,
      shutdown_grace_ms: 5000,
    });
    expect([sources.concurrency.max, warnings]).toEqual(["default", []]);
    expect(existsSync(join(home.root, "orcr.sock"))).toBe(false);
  });

  test("puts the environment over the file, and ignores an empty variable", async () => {
    const home = await createHome({ config: { herdr: { bin: "/from/file", session: "filed" } } });
    const show = async (env) => JSON.parse((await home.start(["config", "show", "--json"], { env }).done).stdout);
    expect((await show({ ORCR_HERDR_BIN: "/from/env", ORCR_HERDR_SESSION: "" })).result).toMatchObject({
      config: { herdr: { bin: "/from/env", session: "filed" } },
      sources: { herdr: { bin: "env", session: "file" } },
    });
    expect((await show({ ORCR_HERDR_SESSION: "mine" })).result.config.herdr.session).toBe("mine");
    expect((await show({ ORCR_HERDR_SESSION: "a b" })).error.details.cause).toBe("config_invalid");
  });

  test("warns of unknown keys with the nearest name, and clamps caps", async () => {
    const home = await createHome({
      config: {
        timing: {},
        timings: { idle_afer: "1m" },
        concurrency: { max: 3, codex: 9, cluade: 2 },
        integrations: { codx: { idle_stabel_ms: 5 } },
      },
    });
    const { config, warnings } = await home.json("config", "show");
    expect(config.concurrency).toEqual({ max: 3, claude: 3, codex: 3, cluade: 2 });
    expect(config.timings.idle_after).toBe("5m");
    expect(config.timing).toBeUndefined();
    expect(warnings).toEqual(
      [
        /^timing .*mean timings\?/,
        /^timings.idle_afer .*mean timings.idle_after\?/,
        /^concurrency.cluade .*mean concurrency.claude\?/,
        /^integrations.codx .*mean integrations.codex\?/,
        /idle_stabel_ms .*idle_stable_ms\?/,
        /^concurrency.codex .*clamped to 3/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });

  test("reads a file with a byte-order mark and CRLF as a clean one", async () => {
    const clean = '{\n  "concurrency": { "max": 4 }\n}\n';
    const home = await createHome({ config: clean });
    const expected = await home.json("config", "show");
    home.configure(`\ufeff${clean.replaceAll("\n", "\r\n")}`);
    expect(await home.json("config", "show")).toEqual(expected);
  });
});

test.each([
  ['{\n  // mine\n  "terminal": "tmux"\n}', /line 2, column 3: JSON allows no comments/],
  ['{\r\n  "terminal": "tmux",\r\n}', /line 2, column 21: JSON allows no trailing comma/],
  ["{ “terminal”: 1 }", /line 1, column 3: .*curly/],
  ['{ "a": 1\n "b": 2 }', /line 2, column 2: comma expected/],
  [Buffer.from("\ufeff{}", "utf16le"), /not saved as UTF-8/],
  ["[]", /top level must be an object/],
  [{ timings: { idle_after: 300 } }, /timings.idle_after must be a positive duration with a unit.*found 300/],
  [{ timings: { gc_tick: "0s", kill_after: "10" } }, /timings.kill_after must.*timings.gc_tick must/],
  [{ concurrency: { max: 0, codex: "2" } }, /concurrency.max must be a whole number, 1 or more.*concurrency.codex/],
  [{ herdr: { session: "../up" } }, /herdr.session must be a session name/],
  [{ integrations: { claude: { idle_stable_ms: "1s" } } }, /integrations.claude.idle_stable_ms must be a whole/],
  [{ permissions: { allow: [{ tool: "shell", comand: "ls" }] } }, /permissions.allow.0 must .*only the keys/],
])("config check refuses %j", async (config, message) => {
  const home = await createHome({ config });
  expect(await home.attempt("config", "check")).toMatchObject({
    code: 2,
    error: { code: "environment_error", details: { cause: "config_invalid" }, message: expect.stringMatching(message) },
  });
});

describe("the server's configuration", () => {
  test("stops it from starting when it is invalid", async () => {
    const home = await createHome({ config: "{,}" });
    expect(await home.attempt("agent", "ls")).toMatchObject({
      code: 2,
      error: { details: { cause: "config_invalid" } },
    });
  });

  test("warns the command that started it, the log and the status", async () => {
    const home = await createHome({ config: { termnal: "tmux" } });
    expect((await home.orcr("agent", "ls")).stderr).toContain("Did you mean terminal?");
    expect((await home.orcr("agent", "ls")).stderr).not.toContain("warning");
    expect((await home.json("server", "status")).warnings).toHaveLength(1);
    await eventually(async () => expect((await home.orcr("server", "logs")).stdout).toMatch(/warn termnal/));
    expect((await home.orcr("server", "reload")).stderr).toContain("Did you mean terminal?");
  });

  test("applies at once on reload and SIGHUP, and stays when the new file is invalid", async () => {
    const home = await createHome({ config: { concurrency: { max: 1 } } });
    for (const name of ["a", "b", "c"]) await home.run(name);
    const { pid } = await home.json("server", "status");

    home.configure("{");
    expect((await home.attempt("server", "reload")).error.details.cause).toBe("config_invalid");
    process.kill(pid, "SIGHUP");
    const log = () => readFileSync(join(home.root, "logs/server.log"), "utf8");
    await eventually(() => expect(log().match(/was not reloaded/g)).toHaveLength(2));
    expect(await home.json("server", "status")).toMatchObject({ pid, counts: { live: 1, queued: 2 } });

    home.configure({ concurrency: { max: 2 } });
    await home.json("server", "reload");
    expect((await home.json("server", "status")).counts).toMatchObject({ live: 2, queued: 1 });
    home.configure({ concurrency: { max: 3 } });
    process.kill(pid, "SIGHUP");
    await home.until("c", "idle");
  });

  test("gives way to a flag, and keeps defaults.model for the default provider", async () => {
    const defaults = { gc: "never", model: "general", effort: "low", providers: { mock: { effort: "high" } } };
    const home = await createHome({ config: { defaults } });
    expect(await home.run("a")).toMatchObject({ agent: "mock", gc: "never", model: "general", effort: "high" });
    expect(await home.run("b", undefined, "--gc", "auto", "--model", "x")).toMatchObject({ gc: "auto", model: "x" });
    home.configure({ defaults: { agent: "claude", model: "general" } });
    await home.json("server", "reload");
    expect(await home.run("c", undefined, "-a", "mock")).toMatchObject({ model: null });
  });
});

describe("what would otherwise be lost without a word", () => {
  const denying = (rule: object) => JSON.stringify({ permissions: { deny: [rule] } });
  test.each([
    ['{\n"permissions": { "deny": [] },\n"permissions": {}\n}', /line 3, column 1: "permissions" is given twice/],
    [denying({ tool: "shell", command: "git\u00a0push" }), /deny.0.command .*no-break space/],
    [denying({ tool: "shell " }), /deny.0.tool .*either end/],
    [denying({ tool: "read", path: "\u200b.env" }), /deny.0.path .*invisible/],
    [denying({ tool: "read", path: "keys\\\\\\\\" }), /deny.0.path .*backslash/],
  ])("%s is refused", async (config, message) => {
    const { code, error } = await (await createHome({ config })).attempt("config", "check");
    expect([code, error.details.cause]).toEqual([2, "config_invalid"]);
    expect(error.message).toMatch(message);
  });

  test("a misspelt default provider warns", async () => {
    const home = await createHome({ config: { defaults: { agent: "Codex" } } });
    expect((await home.json("config", "check")).warnings).toEqual([expect.stringContaining('Did you mean "codex"?')]);
  });

  test("a provider's bin may start with ~", async () => {
    const home = await createHome({ config: { defaults: { providers: { claude: { bin: "~/bin/orcr" } } } } });
    const { checks } = await home.json("doctor");
    const detail = expect.stringContaining(`${join(home.base, "bin/orcr")}, version `);
    expect(checks).toContainEqual({ name: "claude", status: "ok", detail });
  });
});

test("a key in the wrong section is pointed to its place, and a rule that allows every command is named", async () => {
  const allow = [{ tool: "shell", command: "npm test" }, { tool: "shell" }];
  const home = await createHome({ config: { idle_after: "1m", limits: { gc: "never" }, permissions: { allow } } });
  expect((await home.json("config", "check")).warnings).toEqual([
    expect.stringContaining("Did you mean timings.idle_after?"),
    expect.stringContaining("Did you mean defaults.gc?"),
    expect.stringMatching(/^permissions\.allow\[1\] .* allows everything/),
  ]);
});
