import fc from "fast-check";
import { expect, test } from "vitest";
import { openConsole, soon } from "./browser.js";

async function openInput(input) {
  const site = await openConsole();
  await site.visit(`/approvals/${await site.ask(input)}`);
  const card = site.page.locator(".input");
  await card.waitFor();
  return { ...site, card };
}

test("a model's markup stays text, in the inbox and in the trail", async () => {
  const markup = '<img src=x onerror="alert(1)"></script>';
  const { page, card, call, visit, sees } = await openInput({ [markup]: markup });
  expect(await card.textContent()).toBe(markup + markup);
  expect(await page.locator("img").count()).toBe(0);
  await call(markup, {}, markup, { correlationId: markup });
  for (const path of ["/audit", `/timeline?${new URLSearchParams({ correlationId: markup })}`]) {
    await visit(path);
    await sees("unknown (CAPABILITY_NOT_FOUND)");
    await sees(markup);
    expect(await page.locator("img").count()).toBe(0);
  }
});

test("invisible and direction-changing characters are shown by their codes", async () => {
  const codes = [
    "202E",
    "2066",
    "200B",
    "00AD",
    "FEFF",
    "001B",
    "0000",
    "00A0",
    "2028",
    "3164",
    "2800",
    "FE0F",
    "E0041",
    "D800",
  ];
  const text = codes.map((code) => `a${String.fromCodePoint(Number.parseInt(code, 16))}`).join("");
  const { page, card, sees } = await openInput({ "to\u200d": text });
  expect(await card.locator("mark").allTextContents()).toEqual(["200D", ...codes].map((code) => `U+${code}`));
  await sees("This input holds invisible");
  await sees(/^to/);
  expect(await page.locator("main").textContent()).not.toMatch(/[\u202e\u2066\u200b]/);
});

test("other scripts and Windows line ends raise no warning", async () => {
  const { page, card } = await openInput({ note: "مرحبا 你好 café 😀\r\nsecond line" });
  expect(await card.locator(".line code").allTextContents()).toEqual(["مرحبا 你好 café 😀CR", "second line"]);
  expect(await page.getByText("This input holds invisible").count()).toBe(0);
});

test("emoji, French, Persian and other ordinary writing are whole, and what hides among them is not", async () => {
  const ordinary = [
    "❤\ufe0f 👩🏽\u200d💻 🏳\ufe0f\u200d🌈 1\ufe0f\u20e3 🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "«\u00a0Déjà payé\u202f?\u00a0» M.\u00a0Roy\u00a0: 1\u202f200\u00a0€, 5\u00a0kg",
    "می\u200cخواهم کتاب\u200cها\u200f",
    "क्\u200dष 山田\u3000太郎 ภาษา\u200bไทย",
  ];
  const hiding = ["🏴\u{e0072}\u{e007f}", "❤\ufe0f\ufe0f", "ی\u200c\u200c", "pay\u200cpal", "rm\u00a0-r", "خ\u202e"];
  const { card } = await openInput({ ordinary, hiding });
  expect((await card.locator("code").allTextContents()).slice(0, ordinary.length)).toEqual(ordinary);
  const marks = ["U+E0072 U+E007F", "U+FE0F", "U+200C", "U+200C", "U+00A0", "U+202E"];
  expect(await card.locator("mark").allTextContents()).toEqual(marks);
});

test("an edit and a patch read as diffs", async () => {
  const { card } = await openInput({
    edits: [{ old_string: "keep\nold\nend", new_string: "keep\nnew\nend" }],
    patch: "*** Begin Patch\n-gone\n+come\n*** End Patch",
    list: "- not\n- a patch",
  });
  expect(await card.locator(".removed code").allTextContents()).toEqual(["old", "-gone"]);
  expect(await card.locator(".added code").allTextContents()).toEqual(["new", "+come"]);
});

test("a script's own lines are never folded away as a patch's unchanged ones", async () => {
  const tail = ["  make", "  make test", "  git push", "  rm -rf ~/backups", "  echo done", "  sync", "  exit"];
  const context = Array(60).fill(" same");
  const { card } = await openInput({
    long: ["if git apply <<EOF", "@@ -1,61 +1,61 @@", ...context, "-a", "+b", "EOF", "then", ...tail, "fi"].join("\n"),
    short: [": '", "@@ -1,99 +1,99 @@", "+c'", ...tail].join("\n"),
    notes: "- a list\n\nA hunk starts like this:\n@@ -1 +1 @@",
  });
  expect(await card.getByText("rm -rf ~/backups").count()).toBe(2);
  expect(await card.locator(".more").allTextContents()).toEqual(["Show 57 unchanged lines"]);
  expect(await card.locator(".removed code").allTextContents()).toEqual(["-a"]);
});

test("any edit shows a change among its first lines, and unfolds to both of its sides", async () => {
  const { page, visit, ask } = await openConsole();
  const line = fc.oneof(
    { arbitrary: fc.constant("same"), weight: 15 },
    { arbitrary: fc.constantFrom("old", "new"), weight: 1 },
  );
  const texts = (selector) => page.locator(selector).allTextContents();
  await fc.assert(
    fc.asyncProperty(fc.array(line, { maxLength: 80, size: "max" }), async (kinds) => {
      const without = (other) =>
        [...kinds, "old", "new"].flatMap((kind, at) => (kind === other ? [] : `${kind} ${at}`));
      const [before, after] = [without("new"), without("old")];
      await visit(`/approvals/${await ask({ old: before.join("\n"), new: after.join("\n") })}`);
      await page.locator(".line").first().waitFor();
      expect((await texts(".line code")).slice(0, 7).join()).toMatch(/old|new/);
      while (await page.locator(".more").count()) await page.locator(".more").first().click();
      expect([await texts(".line:not(.added) code"), await texts(".line:not(.removed) code")]).toEqual([before, after]);
    }),
    { seed: 1, numRuns: 4 },
  );
});

test("long contents fold, say how much is left, and unfold to the end", async () => {
  const content = Array.from({ length: 2100 }, (_, index) => `line ${index + 1}`).join("\n");
  const { card, button, sees } = await openInput({ content, command: `ls${" ".repeat(3000)}; echo tail` });
  await button("Show 2,000 more lines of 2,060").click();
  await button("Show 60 more lines").click();
  await sees("line 2100");
  await button("Show 1,013 more characters").click();
  await sees("echo tail");
  expect(await card.locator("button").count()).toBe(0);
});

test("an input near the size limit draws little, and can be decided", async () => {
  const input = { text: "x\u200b".repeat(500_000), lines: "\n".repeat(1_000_000), items: Array(300_000).fill(1) };
  const { card, button, runtime } = await openInput(input);
  expect(await card.locator("*").count()).toBeLessThan(2000);
  await button("Reject").click();
  await soon(async () => (await runtime.approvals.list())[0].status).toBe("rejected");
});

test("a change far into a long line is in view, even if lines around it come or go", async () => {
  const long = "x".repeat(5000);
  const { card } = await openInput({
    edits: [
      { old: `${long} safe`, new: `// a note\n${long} first` },
      { old: `// a note\n${long} safe`, new: `${long} second` },
    ],
    patch: `@@ -1 +1,2 @@\n-${long} safe\n+// a note\n+${long} third`,
  });
  expect((await card.textContent()).match(/safe|first|second|third/g).join(" ")).toBe(
    "safe first safe second safe third",
  );
});

test("a Persian suffix on a number or a Latin word is whole", async () => {
  const ordinary = ["۱۰\u200cتا", "PDF\u200cها", "2\u200cام"];
  const { card } = await openInput({ ordinary, hiding: ["PDF\u200c\u200cها", "1\u200c0"] });
  expect((await card.locator("code").allTextContents()).slice(0, ordinary.length)).toEqual(ordinary);
  expect(await card.locator("mark").allTextContents()).toEqual(["U+200C U+200C", "U+200C"]);
});
