import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { createHerdr } from "../../../dist/orcr/terminals/herdr/index.js";
import { endProgram, hasPane, startProgram } from "../../../dist/orcr/terminals/program.js";
import { eventually, scratchFolder, terminalSuite } from "../terminals/suite.js";
import { hasSchema, REAL_HERDR, schemaProblems, scratchHerdr } from "./support.js";

function sharedSuite(name, real?) {
  let herdr: ReturnType<typeof scratchHerdr>;
  let homes: string[];
  beforeEach(() => {
    [herdr, homes] = [scratchHerdr(real), []];
  });
  terminalSuite(name, (home) => {
    if (!homes.includes(home)) homes.push(home);
    const settings = () => ({ bin: herdr.bin, session: `s${homes.indexOf(home)}` });
    return createHerdr({ home, settings, env: { ...process.env, ...herdr.env } });
  });
}

describe("on the stand-in", () => sharedSuite("herdr"));
describe.skipIf(!REAL_HERDR)("on a real herdr", () => sharedSuite("herdr", REAL_HERDR));

const RECORDER = `process.stdin.setRawMode(true).on("data", (bytes) => fs.appendFileSync("input", bytes));
  console.log("\\x1b[?2004hlistening");`;

function setUp(session = "orcr", herdr = scratchHerdr()) {
  const home = scratchFolder();
  const settings = { bin: herdr.bin, session };
  const create = () => createHerdr({ home, settings: () => settings, env: { ...herdr.env, A_SECRET: "1" } });
  const terminal = create();
  async function start() {
    const id = randomUUID();
    const place = { terminal, id, dir: join(home, "run", id) };
    await startProgram(place, { title: "a/b", argv: [process.execPath, "-e", RECORDER], cwd: home, env: {} });
    onTestFinished(() => endProgram(place, 0));
    await eventually(async () => expect(await terminal.screen(id)).toContain("listening"));
    return place;
  }
  const typed = (text) => eventually(() => expect(readFileSync(join(home, "input"), "utf8") === text).toBe(true));
  const panes = async () => (await herdr.call(settings.session, "pane.list")).panes;
  return { herdr, home, settings, create, terminal, start, typed, panes };
}

describe("owning a session", () => {
  test.each(["default", "help", "-x"])("%s is refused", async (name) => {
    await expect(setUp(name).terminal.version()).rejects.toMatchObject({ fault: "config_invalid" });
  });

  test("a user's session is refused, running or stopped, and hears nothing but pings", async () => {
    const { herdr, terminal, start } = setUp("mine");
    await herdr.start("mine");
    await expect(terminal.version()).rejects.toThrow(/never changes a session of yours/);
    await expect(start()).rejects.toMatchObject({ fault: "config_invalid" });
    expect(await terminal.list()).toEqual([]);
    expect(new Set(herdr.messages("mine").map(({ request }) => request.method))).toEqual(new Set(["ping"]));
    herdr.stop("mine");
    await expect(start()).rejects.toMatchObject({ fault: "config_invalid" });
  });

  test("of two homes that race for a session, one gets it and the other is told whose it is", async () => {
    const first = setUp();
    const homes = [first, setUp("orcr", first.herdr)];
    const outcomes = await Promise.allSettled(homes.map(({ start }) => start()));
    const loser = outcomes.findIndex(({ status }) => status === "rejected");
    expect(outcomes[1 - loser].status).toBe("fulfilled");
    expect(outcomes[loser].reason.message).toContain(`belongs to the orcr home ${homes[1 - loser].home}`);
    expect(await homes[loser].terminal.list()).toEqual([]);
  });

  test("a pane stays in its session when the setting changes", async () => {
    const { settings, create, start, panes } = setUp();
    const before = await start();
    settings.session = "next";
    const after = await start();
    expect(await panes()).toHaveLength(1);
    expect(await create().list()).toEqual([before.id, after.id]);
  });

  test("a shell that a person opens there is left alone, and inherits no secret", async () => {
    const { herdr, terminal, start } = setUp();
    const { id } = await start();
    const { pane_id } = (await herdr.call("orcr", "workspace.create", { label: "shell" })).root_pane;
    expect(await terminal.list()).toEqual([id]);
    await herdr.call("orcr", "pane.send_input", { pane_id, text: "env > e; mv e seen", keys: ["enter"] });
    const seen = await eventually(() => readFileSync(join(herdr.folder, "seen"), "utf8"));
    expect(seen).not.toContain("A_SECRET");
  });
});

test("a pane is found again after it is moved and renamed and herdr is updated", async () => {
  const { herdr, create, terminal, start, typed, panes } = setUp();
  const { id } = await start();
  const [{ pane_id }] = await panes();
  await herdr.call("orcr", "pane.move", { pane_id, destination: { type: "new_workspace" } });
  await herdr.call("orcr", "pane.rename", { pane_id, label: "my favourite" });
  await terminal.press(id, ["ctrl+c"]);
  await herdr.call("orcr", "server.live_handoff");
  await terminal.press(id, ["ctrl+d"]);
  await create().press(id, ["ctrl+u"]);
  await typed("\x03\x04\x15");
});

test("a prompt never reaches the shell that a restarted herdr puts in the pane", async () => {
  const { herdr, home, terminal, start, panes } = setUp();
  const place = await start();
  const [before] = await panes();
  herdr.stop("orcr");
  await herdr.start("orcr");
  expect(await panes()).toMatchObject([{ pane_id: before.pane_id, label: before.label }]);
  expect(await hasPane(place)).toBe(false);
  await expect(terminal.paste(place.id, ["touch ran"], ["enter"])).rejects.toMatchObject({ fault: "pane_gone" });
  expect(existsSync(join(home, "ran"))).toBe(false);

  herdr.stop("orcr");
  const next = await start();
  expect(await terminal.list()).toEqual([next.id]);
  expect(await panes()).toHaveLength(1);
});

test("a paste that is too big for one request arrives as one paste", async () => {
  const { terminal, start, typed } = setUp();
  const text = `a${'🙂"\x01'.repeat(160_000)}`;
  await terminal.paste((await start()).id, [text], ["enter"]);
  await typed(`\x1b[200~${text}\x1b[201~\r`);
});

test("a launch that fails leaves no shell behind", async () => {
  const { home, terminal, panes } = setUp();
  await expect(terminal.open({ id: "a", title: "a", argv: ["/missing"], cwd: home })).rejects.toThrow(/layout_apply/);
  expect(await panes()).toEqual([]);
});

test("a new pane has the full size, and the focus stays where it was, after someone splits a pane", async () => {
  const { herdr, home, terminal, start, panes } = setUp();
  await start();
  const [{ pane_id }] = await panes();
  await herdr.call("orcr", "pane.split", { target_pane_id: pane_id, direction: "right" });
  const place = { terminal, id: "second", dir: join(home, "run", "second") };
  onTestFinished(() => endProgram(place, 0));
  await startProgram(place, { title: "b", argv: ["/bin/stty", "size"], cwd: home, env: {} });
  await eventually(async () => expect(await terminal.screen("second")).toMatch(/^\d+ 190$/m));
  expect((await panes()).filter(({ focused }) => focused)).toMatchObject([{ pane_id }]);
});

test("a herdr that is missing, old or cannot start is named as such", async () => {
  const { herdr, home, settings, terminal, start } = setUp();
  settings.bin = join(home, "other");
  await expect(terminal.version()).rejects.toMatchObject({ fault: "terminal_missing" });
  const claim = (version) =>
    writeFileSync(settings.bin, `#!/bin/sh\n[ "$1" = --version ] && exec echo ${version}\nexec ${herdr.bin} "$@"\n`, {
      mode: 0o755,
    });
  for (const old of ["herdr 0.7.5", "herdr 0.8.0-preview.1", "herdr v0.8.1"]) {
    claim(old);
    await expect(terminal.version()).rejects.toMatchObject({ fault: "unsupported_version" });
  }
  for (const recent of ["herdr 0.8.2", "herdr 0.8.10", "herdr 0.10.0", "herdr 1.0.7.1"]) {
    claim(recent);
    expect(await terminal.version()).toBe(recent);
  }
  writeFileSync(
    settings.bin,
    `#!/bin/sh\n[ "$3" = server ] && { echo no room >&2; exit 1; }\nexec ${herdr.bin} "$@"\n`,
  );
  await expect(start()).rejects.toMatchObject({
    fault: "herdr_unreachable",
    message: expect.stringMatching(/no room/),
  });
});

// Every other test here is checked in the same way when it ends.
test.skipIf(!hasSchema)("the driver and the stand-in agree with herdr's published schema", async () => {
  const { herdr, terminal, start } = setUp();
  const { id } = await start();
  await terminal.paste(id, ["a"], ["enter"]);
  await terminal.close(id);
  const messages = herdr.messages("orcr");
  expect(messages.flatMap(schemaProblems)).toEqual([]);

  const { request, reply } = messages.find(({ request }) => request.method === "pane.read");
  const wrong = {
    request: { ...request, params: { pane: "w1:p1" } },
    reply: { ...reply, result: { type: "pane_read" } },
  };
  expect(schemaProblems(wrong)).toHaveLength(3);
});
