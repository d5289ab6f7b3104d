import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { claude } from "../../../dist/orcr/providers/claude/driver.js";
import { initialState } from "../../../dist/orcr/providers/session/state.js";
import { Tracker } from "../../../dist/orcr/providers/session/tracker.js";
import { failureKind, pasteable } from "../../../dist/orcr/providers/text.js";
import { scratchFolder } from "../terminals/suite.js";

const options = { seed: 4, numRuns: 300 };
const kinds = fc.constantFrom("plain", "carried on", "subagent", "steered", "narrated", "interrupted", "refused");

/** What Claude Code does in one turn: hooks, and lines of its transcript. */
function turn(kind, n, transcript) {
  const hook = (event, id, fields) => ({
    hook: { hook_event_name: event, prompt_id: id, transcript_path: transcript, ...fields },
  });
  const user = (promptId, content, promptSource?) => ({
    line: { type: "user", promptId, promptSource, message: { content } },
  });
  const answer = (id, text) => [
    { line: { type: "assistant", message: { id: text, model: "m", content: text, usage: { output_tokens: 1 } } } },
    hook("Stop", id, { last_assistant_message: text }),
  ];
  const end = (pendingBackgroundAgentCount?) => ({ line: { subtype: "turn_duration", pendingBackgroundAgentCount } });
  const [id, next] = [`turn-${n}-a`, `turn-${n}-b`];
  const early = answer(id, `early ${n}`);
  const last = (under) => [...answer(under, `answer ü ${n}`), end()];
  const notice = "<task-notification>";
  const steps = {
    plain: last(id),
    "carried on": [...early, ...last(id)],
    subagent: [
      ...early,
      end(1),
      hook("UserPromptSubmit", next, { prompt: notice }),
      user(next, notice, "system"),
      ...last(next),
    ],
    steered: [
      hook("UserPromptSubmit", id, { prompt: "more" }),
      ...early,
      end(),
      user(next, "more", "queued"),
      ...last(next),
    ],
    narrated: [
      early[0],
      { line: { ...early[0].line, message: { ...early[0].line.message, content: [{ type: "tool_use" }] } } },
      ...last(id),
    ],
    interrupted: [user(id, "[Request interrupted by user]")],
  };
  const submitted = hook("UserPromptSubmit", id, { prompt: `prompt ${n}` });
  const refusal = { timestamp: new Date(1), promptSubmitEnding: { ending: { reason: `no to ${n}` } } };
  if (kind === "refused") return [submitted, { line: refusal }];
  return [submitted, user(id, `prompt ${n}`, "typed"), ...steps[kind]];
}

test("each turn closes once, with its own answer, however the transcript lags and whenever the listener looks", () => {
  const transcript = join(scratchFolder(), "transcript.jsonl");
  const chances = fc.infiniteStream(fc.record({ flush: fc.nat(400), look: fc.boolean() }));
  fc.assert(
    fc.property(fc.array(kinds, { minLength: 1, maxLength: 5 }), chances, (script, chance) => {
      writeFileSync(transcript, "");
      const signals = [];
      const hooks = [];
      let cursor = JSON.stringify(initialState());
      let unwritten = Buffer.alloc(0);
      function flush(bytes) {
        appendFileSync(transcript, unwritten.subarray(0, bytes));
        unwritten = unwritten.subarray(bytes);
      }
      function look() {
        const tracker = new Tracker(claude, JSON.parse(cursor));
        for (const payload of hooks.splice(0)) tracker.hook(payload);
        tracker.readTranscript();
        signals.push(...tracker.signals);
        cursor = JSON.stringify(tracker.state);
      }
      for (const [n, kind] of script.entries()) {
        for (const { hook, line } of turn(kind, n, transcript)) {
          if (hook) hooks.push(hook);
          else unwritten = Buffer.concat([unwritten, Buffer.from(`${JSON.stringify(line)}\n`)]);
          const { value } = chance.next();
          flush(value.flush % 3 === 0 ? value.flush : 0);
          if (value.look) look();
        }
        flush(unwritten.length);
      }
      look();

      const expected = script.map((kind, n) => {
        if (kind === "interrupted") return { outcome: kind, text: "" };
        if (kind === "refused") return { outcome: kind, text: `no to ${n}` };
        const early = kind === "carried on" || kind === "subagent" ? `early ${n}\n\n` : "";
        return { outcome: "completed", text: `${early}answer ü ${n}` };
      });
      const requests = script.map((kind) => ({ plain: 1, interrupted: 0, refused: 0 })[kind] ?? 2);
      expect(signals.filter(({ type }) => type === "usage").map(({ usage }) => usage.output)).toEqual(
        requests.flatMap((count) => Array(count).fill(1)),
      );
      expect(signals.filter(({ type }) => type === "remark").map(({ text }) => text)).toEqual(
        script.flatMap((kind, n) => (kind === "steered" || kind === "narrated" ? `early ${n}` : [])),
      );
      expect(signals.filter(({ type }) => type === "turn_closed")).toMatchObject(expected);
      expect(signals.filter(({ type, steered }) => type === "prompt" && !steered)).toHaveLength(script.length);
    }),
    options,
  );
});

test("a turn that version 0.1 was following keeps its text and tokens, and counts none twice", () => {
  const transcript = join(scratchFolder(), "transcript.jsonl");
  const message = { id: "a", model: "m", content: "second", usage: { output_tokens: 7 } };
  const lines = [{ type: "assistant", message }, { subtype: "turn_duration" }];
  writeFileSync(transcript, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  const tokens = (output) => ({ model: "m", input: 0, output, cacheRead: 0, cacheWrite: 0 });
  const counts = { usage: [tokens(25)], counted: { message: "a", usage: tokens(5) } };
  const turn = { ids: ["t"], reading: "t", queued: 0, message: "a", text: "first", ...counts };
  const tracker = new Tracker(claude, { ...initialState(), ready: true, transcript, turn });
  tracker.readTranscript();
  expect(tracker.signals).toEqual([
    { type: "usage", usage: tokens(25) },
    { type: "usage", usage: tokens(2) },
    { type: "turn_closed", outcome: "completed", text: "first\n\nsecond" },
  ]);
});

test("a call that its driver cannot read is still reported", () => {
  const toolCall = () => expect.fail("unreadable");
  const tracker = new Tracker({ ...claude, toolCall }, initialState());
  tracker.hook({ hook_event_name: "PreToolUse", tool_name: "Read", tool_input: { path: "odd" } });
  expect(tracker.signals).toEqual([{ type: "tool_call", tool: "Read", summary: '{"path":"odd"}' }]);
});

test("no prompt reaches a terminal with a control character in it, and other text is unchanged", () => {
  fc.assert(
    fc.property(
      fc.string({ unit: fc.oneof(fc.nat(200), fc.nat(0xd000)).map((code) => String.fromCodePoint(code)) }),
      (text) => {
        const control = /[^\P{Cc}\t\n]/u;
        expect(pasteable(text)).not.toMatch(control);
        if (!control.test(text)) expect(pasteable(text)).toBe(text);
      },
    ),
    options,
  );
});

test.each([
  ["unexpected status 401 Unauthorized", "login"],
  ['{"codex_error_info":"usage_limit_exceeded"}', "limit"],
  ["429 Too many requests", "limit"],
  ["403 Quota exceeded for this project", "limit"],
  ["Rate limit reached for this API key", "limit"],
  ["400 Your credit balance is too low", "limit"],
  ["RESOURCE_EXHAUSTED", "limit"],
  ["You've hit your weekly limit", "limit"],
  ["401 No quota project is set", "login"],
  ["Not logged in. Please run /login", "login"],
  ["Your access token has expired", "login"],
  ["invalid_api_key", "login"],
  ["The prompt is over the model's token limit", "error"],
  ["status 500, url: http://127.0.0.1:429/v1, id req-401", "error"],
])("the error %j is of kind %s", (error, kind) => {
  expect(failureKind(error)).toBe(kind);
});
