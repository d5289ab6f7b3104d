// Programs that misbehave. Each must end in a clear block or failure, and never in a hang.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tell } from "../support/governance.js";
import { eventually } from "../support/home.js";
import { ACP_AGENT, acpHome, emit } from "./acp-home.js";

const FREE = { defaults: { permissions: "bypass" } };

const blockOf = async (home, target) => {
  const { blocked_kind, blocked_detail } = await home.until(target, "blocked");
  return `${blocked_kind}: ${blocked_detail}`;
};

async function failureOf(home, ...args) {
  const { code, stdout } = await home.orcr("--json", "agent", "ask", "--name", "a_{rand}", ...args);
  expect(code).not.toBe(0);
  return stdout;
}

test("noise is shown and passed over; a broken message, silence and deafness block until the program goes on", async () => {
  const home = await acpHome({ ...FREE, timings: { max_silence: "4s" } });
  await home.run("a", `${emit("Welcome!\n\x1b[2J[1, 2]\n{}\nnull\nLoading...")}\n@say heard`);
  expect(await home.answer("a")).toBe("heard");
  await eventually(async () => expect((await home.call("agent.screen", { target: "a" })).text).toContain("␛[2J"));

  for (const path of ["broken", "silent", "deaf"]) await home.run(path);
  const gate = join(home.cwd, "gate");
  await home.call("agent.send", { target: "broken", prompt: `${emit('{"jsonrpc":"2.0","id":2,"res\n')}\n@hang` });
  await home.call("agent.send", { target: "silent", prompt: `@deaf ${gate}\n@say at last` });
  await home.call("agent.send", { target: "deaf", prompt: `@message on it\n@deaf ${gate}` });
  await home.call("agent.send", { target: "a", prompt: `@run until [ -e gate ]; do sleep 0.1; done; echo ran` });
  await eventually(async () => expect((await home.call("agent.screen", { target: "deaf" })).text).toContain("@deaf"));
  await home.call("agent.interrupt", { target: "deaf" });

  expect(await blockOf(home, "broken")).toMatch(/^error: small sent a malformed message.*"id":2/);
  await home.call("agent.interrupt", { target: "broken" });
  await home.until("broken", "idle");
  expect(await tell(home, "broken", "again")).toBe("mock: again");
  expect(await blockOf(home, "silent")).toMatch(/^error: small has said nothing for 4 s/);
  await eventually(async () => expect(await blockOf(home, "deaf")).toMatch(/told to stop, and has not/));
  // A long command is no stall.
  expect((await home.get("a")).status).toBe("working");

  writeFileSync(gate, "");
  await Promise.all(["silent", "deaf"].map((path) => home.until(path, "idle")));
  expect([await home.answer("silent"), await home.answer("a")]).toEqual(["at last", "ran"]);
  expect(await tell(home, "deaf", "again")).toBe("mock: again");
  expect((await home.turns("deaf")).map(({ state }) => state)).toEqual(["interrupted", "completed"]);
});

test("a stall within a tool call blocks in the end, and one that nobody attends is not waited for", async () => {
  const home = await acpHome({ ...FREE, timings: { max_silence: "500ms" } });
  await home.run("calling", "@run sleep 600");
  await home.run("alone", "@deaf never", "--unattended");
  expect(JSON.stringify(await home.until("alone", "ended"))).toMatch(/said nothing for 0\.5 s.*small would not stop/);
  await eventually(async () => expect(await blockOf(home, "calling")).toMatch(/said nothing for 6 s/));
});

test("a reply with a wrong id blocks, and an agent whose program has stalled is cleaned up", async () => {
  const home = await acpHome({ ...FREE, timings: { idle_after: "1s", kill_after: "1s", gc_tick: "50ms" } });
  await home.run("a", `${emit('{"jsonrpc":"2.0","id":999,"result":{"stopReason":"end_turn"}}\n')}\n@hang`);
  expect(await blockOf(home, "a")).toMatch(/^error: small sent a malformed message.*"id":999/);
  expect(await home.until("a", "ended")).toMatchObject({ exit_reason: "reaped", error: expect.stringMatching(/999/) });
});

test("a turn fails if a part of its answer was broken, and not if a log quotes one", async () => {
  const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "Do not " } };
  const logged = { method: "session/update", params: { sessionId: "SESSION", update } };
  const message = JSON.stringify({ jsonrpc: "2.0", ...logged });
  const home = await acpHome(FREE);
  await home.run("a", `${emit(`sent: ${message}\n${JSON.stringify(logged)}\n`)}\n@say whole`);
  expect(await home.answer("a")).toBe("whole");
  const broken = `${message.slice(0, -10)}a log line\n${message.slice(-10)}\n`;
  expect(await failureOf(home, "-p", `${emit(broken)}\n@say merge it`)).toMatch(/part of its answer in a malformed/);
});

test("text that comes after a prompt's reply joins that answer, and never the next", async () => {
  const home = await acpHome(FREE);
  await home.run("a", "@late 10 and late\n@say");
  expect(await home.answer("a")).toBe("early and late");
  expect(await tell(home, "a", "@late 10 again\n@say")).toBe("early again");
  await tell(home, "a", "@late 1500 far too late\n@say");
  expect(await tell(home, "a", "@sleep 2000\n@say next")).toBe("next");
  expect((await home.call("agent.screen", { target: "a" })).text).toMatch(/^far too late/m);
});

test("an answer keeps its links and embedded text, and marks its pictures", async () => {
  const parts = [
    { type: "resource_link", name: "report.md", uri: "file:///report.md" },
    { type: "resource", resource: { uri: "file:///a.txt", text: " the text " } },
    { type: "image", mimeType: "image/png", data: "AAAA" },
  ];
  const home = await acpHome(FREE);
  await home.run("a", `${parts.map((part) => `@part ${JSON.stringify(part)}`).join("\n")}\n@say .`);
  expect(await home.answer("a")).toBe("[report.md](file:///report.md) the text [image].");
});

test("a program that dies, sends too much or ends a turn oddly says so", async () => {
  const home = await acpHome(FREE);
  expect(await failureOf(home, "-p", `${emit("Out of cheese.\n")}\n@exit 3`)).toMatch(/code 3[\s\S]*Out of cheese/);
  expect(await failureOf(home, "-p", "@exit 0")).toMatch(/exited with code 0/);
  expect(await failureOf(home, "-p", "@huge 33")).toMatch(/small sent a line of over 32 MiB/);

  const last = await home.orcr("agent", "ask", "--name", "last", "-p", "@leave\n@chatter 600\n@say goodbye");
  expect(last.stdout).toBe(`${".".repeat(600)}goodbye\n`);

  await home.run("a", "@huge 2");
  expect(await home.answer("a")).toHaveLength(2 * 2 ** 20);
  for (const [reason, detail] of [
    ["max_tokens", /limit of tokens/],
    ["constructor", /malformed reply/],
  ]) {
    await home.call("agent.send", { target: "a", prompt: `@stop ${reason}` });
    await eventually(async () => expect(await blockOf(home, "a")).toMatch(detail));
    expect((await home.turns("a")).at(-1).state).toBe("failed");
  }
});

test.each([
  ["speaks another version", { flags: ["--protocol", "7"] }, /speaks version 7 of the Agent Client Protocol/],
  ["closes its output", { settings: { acp: ["sh", "-c", "exec sleep 600 >&-"] } }, /closed its output/],
  ["is not there", { settings: { acp: ["no-such-program"] } }, /Check defaults\.providers\.small\.acp/],
  [
    "does not speak the protocol",
    { settings: { acp: ["sh", "-c", "echo Usage: small; exec sleep 600"] }, timings: { max_starting: "6s" } },
    /max_starting[\s\S]*Usage: small/,
  ],
])("a program that %s fails to start, and says why", async (_what, options, message) => {
  expect(await failureOf(await acpHome({ ...FREE, ...options }), "-p", "hello")).toMatch(message);
});

test("in the sandbox, a program that closes its output fails, and one that has only moved it works on", async () => {
  const moves = 'exec 9>&1 >&2; sleep 5; exec "$@" >&9';
  const providers = {
    small: { acp: ACP_AGENT },
    mute: { acp: ["sh", "-c", "exec sleep 600 >&-"] },
    moved: { acp: ["sh", "-c", moves, "sh", ...ACP_AGENT] },
  };
  const home = await acpHome({ defaults: { providers } });
  const [inTurn, atStart, { stdout }] = await Promise.all([
    failureOf(home, "-p", "@mute"),
    failureOf(home, "-a", "mute", "-p", "hello"),
    home.orcr("agent", "ask", "--name", "moved", "-a", "moved", "-p", "@run echo $ORCR_SANDBOX"),
  ]);
  expect(inTurn).toContain("small closed its output");
  expect(atStart).toContain("mute closed its output");
  expect(stdout).toContain("sandbox");
});

test("a turn that works with tools and says nothing is complete, and one that does nothing is not", async () => {
  const home = await acpHome(FREE);
  await home.run("a", "@run true\n@say");
  await home.call("agent.send", { target: "a", prompt: "@say" });
  await home.until("a", "idle");
  expect((await home.turns("a")).map(({ state }) => state)).toEqual(["completed", "unanswered"]);
});

test("whatever a program sends in the course of a turn, the turn ends with its answer or says that it lost some", async () => {
  const KEYS = ["toolCallId", "kind", "status", "title", "content", "locations", "rawInput", "_meta", "messageId"];
  const word = fc.constantFrom("1", "2", "execute", "edit", "read", "completed", "failed", "__proto__", "constructor");
  const value = fc.oneof(
    { arbitrary: word, weight: 3 },
    fc.jsonValue({ maxDepth: 2 }),
    fc.array(fc.record({ type: fc.constantFrom("diff", "content"), path: fc.string(), newText: fc.string() })),
    fc.record({ usage: fc.record({ inputTokens: fc.jsonValue({ maxDepth: 0 }), outputTokens: fc.integer() }) }),
    fc.record({ command: fc.jsonValue({ maxDepth: 1 }), path: fc.string({ unit: "binary" }) }),
  );
  const fields = fc
    .tuple(word, fc.dictionary(fc.constantFrom(...KEYS), value))
    .map(([id, more]) => ({ toolCallId: id, title: id, ...more }));
  const kinds = fc.constantFrom(
    "tool_call",
    "tool_call_update",
    "agent_message_chunk",
    "config_option_update",
    "plan",
    "unheard_of",
  );
  const session = fc.constantFrom("SESSION", "other");
  const options = [{ optionId: "yes", name: "Yes", kind: "allow_once" }];
  const message = fc.oneof(
    fc.tuple(session, kinds, fields).map(([sessionId, sessionUpdate, more]) => ({
      method: "session/update",
      params: { sessionId, update: { sessionUpdate, ...more } },
    })),
    fields.map((toolCall) => ({
      id: "x",
      method: "session/request_permission",
      params: { sessionId: "SESSION", toolCall, options },
    })),
    fc.record({
      id: fc.oneof(fc.string(), fc.constant(null)),
      method: fc.constantFrom("fs/write_text_file", "terminal/create", "elicitation/create", "toString"),
      params: value,
    }),
    fc.record({ id: fc.string(), result: value, error: value }, { requiredKeys: ["id"] }),
  );
  const whole = message.map((body) => Buffer.from(JSON.stringify({ jsonrpc: "2.0", ...body })));
  const cutText = new WeakSet();
  const line = fc.oneof(
    { arbitrary: whole, weight: 6 },
    fc.tuple(whole, fc.nat()).map(([bytes, cut]) => {
      const start = bytes.subarray(0, cut % bytes.length);
      if (start.includes('"agent_message_chunk"')) cutText.add(start);
      return start;
    }),
    fc.uint8Array({ maxLength: 200 }),
    fc.constant(
      Buffer.from(`{"jsonrpc":"2.0","method":"session/update","params":${"[".repeat(9000)}${"]".repeat(9000)}}`),
    ),
  );

  const home = await acpHome(FREE);
  await home.run("a");
  const property = fc.asyncProperty(fc.array(line, { minLength: 20, maxLength: 40 }), async (lines) => {
    const bytes = Buffer.concat(lines.flatMap((one) => [one, Buffer.from("\n")]));
    await home.call("agent.send", { target: "a", prompt: `${emit(bytes)}\n@say still here` });
    const isLost = lines.some((one) => cutText.has(one));
    if (isLost) return void expect(await blockOf(home, "a")).toMatch(/part of its answer in a malformed/);
    await home.until("a", "idle");
    expect((await home.call("agent.lastResponse", { target: "a" })).response.text).toBe("still here");
  });
  await fc.assert(property, { seed: 17, numRuns: 25, endOnFailure: true });
});
