import { visibleWidth } from "@earendil-works/pi-tui";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Model } from "../../../dist/orcr/apps/fleet/model.js";
import { Browser } from "../../../dist/orcr/apps/top/browser.js";
import { reviewDialog, textDialog } from "../../../dist/orcr/apps/top/dialogs.js";
import { layOut } from "../../../dist/orcr/apps/top/layout.js";
import { toolCallLines } from "../../../dist/orcr/apps/top/tool-call.js";

const NOW = new Date().toISOString();
const pieces = ["a", " ", "word ", "漢", "🙂", "\n", "\r", "\t", "\x1b[31m", "\x1b]0;x\x07", "\x9b", "\u202e", "\x7f"];
const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 120, size: "max" });
const agents = fc.array(
  fc.record({
    path: fc
      .array(fc.constantFrom("a", "b", "c".repeat(64)), { minLength: 1, maxLength: 4 })
      .map((path) => path.join("/")),
    status: fc.constantFrom("working", "blocked", "queued", "ended"),
    parent: fc.nat(),
    words: text,
  }),
  { maxLength: 30 },
);

function browse(given) {
  const model = new Model();
  const agents = given.map(({ path, status, parent, words }, at) => ({
    ...{ uuid: `${at}`, path, status, agent: words, model: words, cwd: words, error: words, status_at: NOW },
    ...{ parent_id: at > 0 ? `${parent % at}` : null, ended_at: status === "ended" ? NOW : null },
    ...(status === "blocked" && { blocked_kind: "question", blocked_detail: words }),
  }));
  model.reset({ agents, loops: [], runs: [], tasks: [] });
  return new Browser(model);
}

test("every agent has exactly one row, whatever the paths and parents", () => {
  const property = fc.property(agents, (given) => {
    const shown = browse(given).tree.rows.filter(({ item }) => item.kind === "agent");
    expect(shown.map(({ item }) => Number(item.key)).sort((a, b) => a - b)).toEqual(given.map((_, at) => at));
  });
  fc.assert(property, { seed: 1 });
});

test("a screen is exactly its size, and holds no control sequence but its own styles", () => {
  const size = fc.record({ width: fc.integer({ min: 1, max: 200 }), height: fc.integer({ min: 1, max: 50 }) });
  const property = fc.property(agents, text, size, fc.nat(4), (given, words, size, mode) => {
    const approval = {
      path: "a",
      tool: words,
      input: { [words]: words },
      reasons: [words],
      targets: [],
      expires_at: NOW,
    };
    const browser = browse(given);
    browser.onKey("end");
    const dialog = [reviewDialog(approval, [["y", "approve", () => {}]]), textDialog(words, "send", () => {})][mode];
    const notice = mode === 2 ? [[words]] : undefined;
    const scene = { browser, dialog, notice, approval: mode === 3 ? approval : undefined, preview: words };
    const rows = layOut({ ...scene, zoomed: given.length % 3 === 0, online: true, hints: [] }, size);
    expect(rows).toHaveLength(size.height);
    const plain = rows.map((row) => row.replace(/\p{Cc}\[(0[\d;]*|2|7)m/gu, ""));
    expect(plain.join("")).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(new Set(plain.map(visibleWidth))).toEqual(new Set([size.width]));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a tool call can be read back from its rows, space for space", () => {
  const command = fc.string({ unit: fc.constantFrom("a", " ", "漢", "\n", "│ ", "↪ "), maxLength: 300, size: "max" });
  const property = fc.property(command, fc.integer({ min: 26, max: 100 }), (command, width) => {
    const [, ...rows] = toolCallLines({ input: { command }, targets: [] }, width);
    expect(rows.map(([[mark], [row]]) => (mark === "│ " ? `\n${row}` : row)).join("")).toBe(`\n${command}`);
  });
  fc.assert(property, { seed: 1 });
});
