// Feeds generated input to orcr's parsers: node test/orcr/faults/fuzz.mjs [runs] [seed] [name]
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { setImmediate as breathe } from "node:timers/promises";
import fc from "fast-check";
import { LineTransport } from "../../../dist/adapters/mcp/stdio.js";
import { parseDuration } from "../../../dist/orcr/contract/duration.js";
import { matcher, resolvePattern } from "../../../dist/orcr/contract/paths.js";
import { readFrames } from "../../../dist/orcr/contract/protocol.js";
import { turn } from "../../../dist/orcr/contract/schemas/agent.js";
import { judge } from "../../../dist/orcr/permissions/judge.js";
import { rulesFor } from "../../../dist/orcr/permissions/rules.js";
import { builtIn } from "../../../dist/orcr/providers/list.js";
import { Follower } from "../../../dist/orcr/providers/session/follower.js";
import { VOCABULARY } from "../../../dist/orcr/server/configuration.js";
import { configSchema } from "../../../dist/orcr/system/config/schema.js";

const drivers = builtIn.filter((program) => "view" in program);
const MOST_CPU_MS = 3000;
const [runs = 150, seed = 11, only = ""] = process.argv.slice(2);
const dir = mkdtempSync(join(tmpdir(), "orcr-fuzz-"));
process.on("exit", () => rmSync(dir, { recursive: true }));
mkdirSync(join(dir, "in"));

const pick = fc.constantFrom;
const odd = fc.string({ unit: "binary", maxLength: 2 });
const made = (...pieces) =>
  fc.array(fc.oneof({ weight: 9, arbitrary: pick(...pieces) }, odd)).map((all) => all.join(""));
/** Sometimes one short run of the pieces many times over, which is what makes a parser slow. */
const long = (times, ...pieces) => {
  const unit = fc.array(pick(...pieces), { minLength: 1, maxLength: 3 }).map((all) => all.join("").repeat(times));
  const stretched = fc.tuple(pick("", ...pieces), unit, pick("", ...pieces)).map((all) => all.join(""));
  return fc.oneof({ weight: 6, arbitrary: made(...pieces) }, stretched);
};
/** Mostly the right shape, with any part of it missing or of another type. */
const wrong = fc.jsonValue({ maxDepth: 1 });
const bent = (right) => fc.oneof({ weight: 8, arbitrary: right }, wrong, pick(undefined, null));
const shaped = (fields) => bent(fc.record(Object.fromEntries(Object.entries(fields).map(([k, v]) => [k, bent(v)]))));

function unlessRefused(parse) {
  try {
    return parse();
  } catch (error) {
    assert.equal(error.code, "invalid_request");
  }
}

async function feed(stream, bytes, size) {
  for (let at = 0; at < bytes.length; at += size) stream.write(bytes.subarray(at, at + size));
  await breathe();
}

const id = pick("t1");
const count = fc.nat(99);
const text = fc.string();
const usage = shaped({ model: text, input: count, output: count, cacheRead: count, cacheWrite: count });
const tokens = shaped({ input_tokens: count, output_tokens: count });
const entry = shaped({
  type: pick("user", "assistant", "queue-operation", "token_usage_record"),
  ...{ subtype: pick("turn_duration"), operation: pick("remove"), content: text, promptId: id },
  message: shaped({ id, model: text, content: fc.array(shaped({ text, tool_use_id: id })), usage: tokens }),
  payload: shaped({
    type: pick("task_started", "task_complete"),
    turn_id: id,
    usage: tokens,
    last_agent_message: text,
  }),
  records: fc.array(
    shaped({ type: pick("turn", "text", "usage", "completed", "failed"), id, text, usage, message: id }),
  ),
});
const hook = shaped({
  hook_event_name: pick("UserPromptSubmit", "Stop", "PreToolUse", "SessionStart", "SubagentStop"),
  ...{ prompt_id: id, prompt: text, session_id: id, tool_use_id: id, tool_input: wrong, last_assistant_message: text },
  transcript_path: pick(join(dir, "transcript"), join(dir, "transcript"), dir, "\0"),
});
const asLine = (value) => `${JSON.stringify(value)}\n`;
const frames = made('{"jsonrpc":"2.0","id":1,"method":"ping"}', "\n", "\n", "\r\n", "é😀", "{", '"id":', "[]", " ");
const SHELL = [
  "rm ",
  "-rf ",
  "git ",
  "push ",
  "sudo ",
  "sh -c ",
  "eval ",
  "xargs ",
  "a",
  "a/",
  "=",
  " ",
  "1",
  "\n",
  ";",
];
const SYNTAX = [
  "'",
  '"',
  "\\",
  "$(",
  ")",
  "`",
  "${a",
  "<<A ",
  "<<A\nA\n",
  ">",
  "|",
  "&",
  "#",
  "*",
  ".env ",
  "../",
  "!",
];
const file = (times) => long(times, "a", "/", "*", "**", ".env", "..", "~", "{a,b}", "[", "(", "+(", "!", "\\", "?");

/** With no sandbox, only a rule lets a command run. */
const judgeUnder = (permissions, call) =>
  judge(
    call,
    { mode: "ask", cwd: dir, folders: call.kind === "shell" ? [dir] : [], mcpServers: [] },
    rulesFor({ permissions, projects: {} }, { paths: ["a"], cwd: dir }),
  );

const TARGETS = {
  patterns: fc.property(long(80, "a", "/", "*", "**", "**/", "_", "."), long(4, "a", "/"), (typed, path) => {
    const pattern = unlessRefused(() => resolvePattern(typed, ""));
    if (pattern === undefined) return;
    matcher(pattern)(path);
    assert(matcher(pattern)(pattern.replace(/\*+/g, "a")));
  }),

  durations: fc.property(long(9999, "1", "0", "9", ".", "ms", "s", "m", "h", "d", " ", "-", "e"), (typed) => {
    const ms = unlessRefused(() => parseDuration(typed));
    if (ms === undefined) return;
    assert(Number.isSafeInteger(ms) && ms > 0 && !Number.isNaN(new Date(Date.now() + ms).getTime()));
    assert.match(typed, /^\s*(\d+(\.\d+)?(ms|[smhd])\s*)+$/);
  }),

  "socket frames": fc.asyncProperty(frames, fc.integer({ min: 1, max: 50 }), async (sent, size) => {
    const [stream, lines] = [new PassThrough(), []];
    readFrames(stream, (line) => lines.push(line), assert.fail);
    await feed(stream, Buffer.from(sent), size);
    assert.deepEqual(lines, sent.split("\n").slice(0, -1));
  }),

  "MCP frames": fc.asyncProperty(frames, fc.integer({ min: 1, max: 50 }), async (sent, size) => {
    const [input, output] = [new PassThrough(), new PassThrough()];
    const transport = new LineTransport(input, output, 60);
    let heard = 0;
    transport.onmessage = () => heard++;
    await transport.start();
    await feed(input, Buffer.from(`${sent}\n`), size);
    const refusals = Buffer.concat(await output.end().toArray())
      .toString()
      .split("\n")
      .filter(Boolean);
    for (const refusal of refusals) assert(JSON.parse(refusal).error.code < 0);
    const lines = sent.split("\n").filter((line) => line.trim() || Buffer.byteLength(line) > 60);
    assert.equal(heard + refusals.length, lines.length);
  }),

  "transcripts and signal files": fc.property(
    ...[
      fc.nat(drivers.length - 1),
      fc.array(entry),
      fc.array(hook),
      made("note ", "hook ", "{", "null", "\n", '{"type":"typed"}'),
    ],
    (driver, entries, hooks, noise) => {
      const opening = {
        hook_event_name: "UserPromptSubmit",
        prompt_id: "t1",
        transcript_path: join(dir, "transcript"),
      };
      const payloads = [opening, ...hooks];
      for (const [index, payload] of payloads.entries()) writeFileSync(join(dir, "in", `${index}`), asLine(payload));
      const journal = `${payloads.map((_, index) => `hook ${index}\n`).join("")}${noise}\nlost\n`;
      writeFileSync(join(dir, "journal"), journal);
      writeFileSync(join(dir, "transcript"), entries.map(asLine).join(""));
      const [signals, errors] = [[], []];
      const listener = { onSignals: (some) => signals.push(...some), onError: (error) => errors.push(error) };
      const follower = new Follower(drivers[driver], { dir }, listener);
      follower.read();
      follower.close();
      assert.deepEqual(errors, []);
      // No line may keep the ones after it from being read, or put what the API cannot give out into the store.
      assert.equal(signals.at(-1).type, "lost");
      for (const signal of signals) {
        for (const key of ["text", "detail", "sessionId"])
          if (key in signal) assert.equal(typeof signal[key], "string");
        if (signal.usage) turn.shape.usage.element.parse(signal.usage);
      }
    },
  ),

  "shell commands": fc.property(long(20_000, ...SHELL, ...SYNTAX), (command) => {
    const deny = [
      { tool: "shell", command: "rm -rf" },
      { tool: "read", path: ".env" },
    ];
    const permissions = { allow: [{ tool: "shell", command: "git push" }], deny };
    const verdictOf = (line) => judgeUnder(permissions, { kind: "shell", tool: "run", command: line });
    if (verdictOf(command).say === "run") assert.match(command.replace(/['"\\]/g, ""), /git\s+push/);
    assert.match(verdictOf(`rm -rf a\n${command}`).by, /^permissions\.deny/);
  }),

  "permission rules": fc.property(file(4), file(20_000), made(...SHELL, ...SYNTAX), (path, touched, command) => {
    for (const rule of [
      { tool: "edit", path },
      { tool: "shell", command },
    ]) {
      const config = configSchema(VOCABULARY).safeParse({ permissions: { allow: [rule], deny: [rule] } }).data;
      const call = { kind: rule.tool, tool: "tool", paths: [`${dir}/${touched}`], command: rule.command };
      // What one rule would allow, the same rule denies first.
      if (config) assert.doesNotMatch(judgeUnder(config.permissions, call).by, /^permissions\.allow/);
    }
  }),
};

for (const [name, property] of Object.entries(TARGETS).filter(([name]) => name.includes(only))) {
  let [start, slowest] = [undefined, 0];
  property.beforeEach(() => {
    start = process.cpuUsage();
  });
  property.afterEach(() => {
    slowest = Math.max(slowest, process.cpuUsage(start).user / 1000);
  });
  await fc.assert(property, { seed: Number(seed), numRuns: Number(runs), endOnFailure: true });
  assert(slowest < MOST_CPU_MS, `One input to ${name} took ${slowest} ms.`);
  console.log(`${name}: ${runs} inputs, the slowest in ${Math.round(slowest)} ms`);
}
