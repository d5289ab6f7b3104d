import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { getProvider, providerNames } from "../../../dist/orcr/providers/index.js";
import { identify, isRunning } from "../../../dist/orcr/system/processes.js";
import { eventually } from "../terminals/suite.js";
import { setUp } from "./agent.js";
import { providerSuite } from "./suite.js";

const prepare = () => ({ env: { PATH: "/usr/bin:/bin" } });
const mock = () => setUp("mock", prepare);

providerSuite("mock", { prepare, dialog: /\[permission\]/ });

test.each(providerNames)("a missing %s program is named", (name) => {
  expect(() => getProvider(name).locate({ PATH: "" }, "nowhere")).toThrow(/Cannot find the program nowhere/);
});

test("a dropped Enter is pressed again, and the prompt is submitted once", async () => {
  const agent = await (await mock()).start({ args: ["--drop-enter"] });
  expect((await agent.ask("one\ntwo")).text).toBe("mock: one\ntwo");
  expect(agent.all("prompt")).toHaveLength(1);
});

test("a dialog that opens as a prompt is typed blocks, and the prompt that it took is typed again", async () => {
  const { start, terminal } = await mock();
  const agent = await start();
  const { paste, screen } = terminal;
  terminal.paste = async () => {
    terminal.screen = async () => "[login] Enter for yes, Esc for no";
  };
  const answered = agent.ask("hello");
  expect((await agent.next("blocked")).kind).toBe("login");
  Object.assign(terminal, { paste, screen });
  expect((await answered).text).toBe("mock: hello");
  expect(agent.all("prompt")).toHaveLength(1);
});

test("a screen that orcr does not know keeps a prompt back, blocks with its own words, and is let go", async () => {
  const { start, terminal } = await mock();
  const agent = await start();
  const { screen } = terminal;
  terminal.screen = async () => "Something new";
  const answered = agent.ask("hello");
  expect(await agent.next("blocked")).toMatchObject({
    kind: "unknown",
    detail: expect.stringContaining("Something new"),
  });
  terminal.screen = screen;
  expect((await answered).text).toBe("mock: hello");
});

test("a prompt of the largest size arrives whole", async () => {
  const agent = await (await mock()).start();
  const prompt = `@say whole\n${'a "line"\t$of ü\n'.repeat(65_000)}`;
  expect((await agent.ask(prompt)).text).toBe("whole");
  expect(agent.all("prompt")[0].text === prompt).toBe(true);
});

test("a delivery that a crash left half typed is typed afresh", async () => {
  const { start, terminal } = await mock();
  const agent = await start();
  appendFileSync(join(agent.place.dir, "journal"), `note {"type":"typed","id":"again","at":0}\n`);
  await terminal.paste(agent.place.id, ["the who"]);
  await agent.shows(/who/);
  await agent.send("the whole prompt", { id: "again" });
  expect((await agent.next("turn_closed")).text).toBe("mock: the whole prompt");
});

test.each(["trust", "login"])("a %s dialog blocks, and the prompt waits for it to be cleared", async (kind) => {
  const agent = await (await mock()).launch({ args: ["--dialog", kind] });
  const answer = agent.ask("hello");
  await eventually(() => expect(agent.signals).toMatchObject([{ type: "blocked", kind, takesPrompts: false }]));
  await agent.press("enter");
  expect((await answer).text).toBe("mock: hello");
  expect(agent.all("unblocked")).toHaveLength(1);
});

test("only the real end closes a turn", async () => {
  const agent = await (await mock()).start({ permissions: "bypass" });
  expect((await agent.ask("@early-stop 300\n@say the real end")).text).toBe("the real end");
  expect((await agent.ask("@late-transcript 500\n@say this turn")).text).toBe("this turn");
  const before = agent.signals.length;
  await agent.ask("@subagent 500");
  expect(agent.signals.slice(before + 1).filter(({ type }) => type !== "usage")).toMatchObject([
    { count: 1 },
    { count: 0 },
    { type: "turn_closed" },
  ]);

  const shell = identify(Number((await agent.ask("@background sleep 600")).text.split(" ")[1]));
  expect(isRunning(shell)).toBe(true);
  await agent.session.stop({ graceMs: 0 });
  expect(isRunning(shell)).toBe(false);
});

test("a turn with no closing signal can be observed and abandoned", async () => {
  const agent = await (await mock()).start();
  await agent.send("@no-close\n@say unsigned");
  const idle = { activity: "idle", answer: "unsigned" };
  await eventually(async () => expect(await agent.session.observer.observe()).toMatchObject(idle));
  agent.session.observer.abandonTurn();
  expect((await agent.ask("next")).text).toBe("mock: next");
  expect(agent.all("turn_closed")).toHaveLength(1);
});

test("a question blocks until it is answered in the pane, and a raw command is no prompt", async () => {
  const agent = await (await mock()).start();
  await agent.send("@question Go on?");
  expect((await agent.next("blocked")).kind).toBe("question");
  await agent.press("enter");
  await agent.next("unblocked");
  expect((await agent.next("turn_closed")).text).toBe("yes");
  await agent.send("/model", { raw: true });
  expect((await agent.next("turn_closed")).text).toBe("");
  await agent.shows(/command: \/model/);
});

test("a crash keeps its exit code and last screen, and a launch that never was is lost", async () => {
  const { launch, provider, terminal, root } = await mock();
  const agent = await launch({ args: ["--crash-at-start", "3"] });
  expect(await agent.next("exited")).toMatchObject({ code: 3, screen: expect.stringContaining("crashed") });
  await expect(agent.send("hello")).rejects.toMatchObject({ fault: "not_delivered" });

  const signals = [];
  const listener = { onSignals: (batch) => signals.push(...batch), onError: expect.fail };
  const session = provider.connect({ terminal, id: "never", dir: join(root, "never") }, listener);
  await eventually(() => expect(signals).toEqual([{ type: "lost" }]));
  await session.stop({ graceMs: 1000 });
});
