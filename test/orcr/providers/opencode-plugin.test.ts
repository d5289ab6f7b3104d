// The real program shows this order of events too rarely for a live test, so they are replayed to the plug-in.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { orcr } from "../../../dist/orcr/providers/opencode/plugin.js";

test("a prompt that joins a turn in its last moment is followed in a turn of its own", async () => {
  const dir = mkdtempSync(join(tmpdir(), "orcr-plugin-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  writeFileSync(join(dir, "hook.sh"), `{ cat; echo; } >> "${dir}/hooks.jsonl"\n`);
  vi.stubEnv("ORCR_LAUNCH_DIR", dir);
  const plugin = await orcr({ client: {} });
  const at = { sessionID: "main" };
  const prompt = (text) => plugin["chat.message"](at, { parts: [{ text }] });
  const status = (type) => plugin.event({ event: { type: "session.status", properties: { ...at, status: { type } } } });
  const lines = (file) =>
    readFileSync(join(dir, file), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));

  await prompt("first");
  await status("busy");
  await prompt("late");
  for (const type of ["idle", "idle", "busy"]) await status(type);
  await plugin["experimental.text.complete"]({ ...at, messageID: "answer" }, { text: "late answer" });
  for (const type of ["idle", "busy", "idle"]) await status(type);

  const records = lines("transcript.jsonl").flatMap((line) => line.records);
  expect(records.map(({ type }) => type)).toEqual(["turn", "interrupted", "turn", "text", "interrupted"]);
  expect(lines("hooks.jsonl").map(({ prompt, prompt_id }) => [prompt, prompt_id])).toEqual([
    ["first", records[0].id],
    ["late", records[0].id],
    ["late", records[2].id],
  ]);
});
