import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { Rules } from "../../../dist/orcr/permissions/rules.js";
import { modeVerdict } from "../../../dist/orcr/providers/permissions/modes.js";

const base = realpathSync(mkdtempSync(join(tmpdir(), "orcr-files-")));
const [cwd, outside, home, data] = ["work", "outside", "work/state", "work/state/data/a"].map((name) =>
  join(base, name),
);
for (const folder of [outside, data, join(cwd, ".git"), join(cwd, "secrets")]) mkdirSync(folder, { recursive: true });
symlinkSync(outside, join(cwd, "out"));
symlinkSync("../outside/new", join(cwd, "dangling"));
symlinkSync(".git", join(cwd, "meta"));
symlinkSync("secrets", join(cwd, "harmless"));
afterAll(() => rmSync(base, { recursive: true }));

const call = (kind: string, text: string) =>
  kind === "shell"
    ? { kind, tool: "Bash", command: text }
    : { kind, tool: "Tool", paths: text.split(" ").map((path) => `${cwd}/${path}`) };

test.each([
  ["read", "a.txt", "allow", "allow"],
  ["read", "out/a.txt", "ask", "ask"],
  ["read", "state/orcr.db", "ask", "ask"],
  ["edit", "new/folder/a.txt", "deny", "allow"],
  ["edit", "state/data/a/notes.md", "deny", "allow"],
  ...[
    "../work2/a",
    "out/a",
    "out/../a",
    "dangling",
    "a ../b",
    ".git/config",
    "meta/config",
    "x/.Claude/settings.json",
    ".mcp.json",
    "state/config.json",
  ].map((path) => ["edit", path, "deny", "ask"]),
  ["shell", "git status && ls", "allow", "allow"],
  ...["cat out/a", "ls > a", "npm test", "find . -delete"].map((line) => ["shell", line, "deny", "ask"]),
  ["fetch", "page", "deny", "ask"],
  ["mcp", "tool", "deny", "ask"],
])("%s %s is %s when read-only, %s under ask, and allowed under bypass", (kind, text, readOnly, ask) => {
  const verdicts = ["read-only", "ask", "bypass"].map((mode) =>
    modeVerdict(call(kind, text), { mode, cwd, home, folders: [cwd, data], mcpServers: [] }, { governs: () => false }),
  );
  expect(verdicts).toEqual([readOnly, ask, "allow"]);
});

function judge(list: string, rule: object, kind: string, text: string, paths = ["a"]) {
  const ruling = new Rules({ allow: [], deny: [], [list]: [rule] }).judge(call(kind, text), { paths, cwd });
  return Object.keys(ruling).find((key) => ruling[key]);
}

test.each([
  [".env", "read", "deep/.env", "denied"],
  [".env", "read", "../.env", "denied"],
  ["*.pem", "read", ".keys/A.PEM", "denied"],
  ["secrets/", "read", "secrets/key", "denied"],
  ["./secrets/**", "read", "harmless/key", "denied"],
  [`${outside}/**`, "read", "out/a", "denied"],
  [".env", "shell", "cat .env", "doubted"],
  ["secrets/*", "shell", "sort < harmless/key", "doubted"],
  [".env", "read", ".envrc", undefined],
  [".env", "edit", ".env", undefined],
  [".env", "shell", "cat README.md", undefined],
])("a rule against reading %s finds %s %s %s", (path, kind, text, expected) => {
  expect(judge("deny", { tool: "read", path }, kind, text)).toBe(expected);
});

test("an allow rule holds for where every file really is", () => {
  const allows = (path: string, text: string) => judge("allow", { tool: "edit", path }, "edit", text) === "allowed";
  expect(allows(`${outside}/**`, "out/a dangling")).toBe(true);
  expect(allows("../outside", "../outside/a")).toBe(true);
  expect(allows(`${outside}/**`, "out/a ../b")).toBe(false);
  expect(allows("out/**", "out/a")).toBe(false);
  expect(allows("*.md", "../outside/a.md")).toBe(false);
});

test("a child is held to its ancestors' deny rules, and gains no allow rule by its name", () => {
  const rule = { tool: "bash", agents: "ops/**" };
  expect(judge("allow", rule, "shell", "make", ["ops/a"])).toBe("allowed");
  expect(judge("allow", rule, "shell", "make", ["ops/a", "review/b"])).toBeUndefined();
  expect(judge("deny", rule, "shell", "make", ["elsewhere", "ops/a"])).toBe("denied");
  expect(judge("deny", rule, "shell", "make", ["elsewhere"])).toBeUndefined();
});

test("a folder itself is denied by `folder/**`, and allowed by no pattern of the names in it", () => {
  const judge = (list: string, path: string) =>
    new Rules({ allow: [], deny: [], [list]: [{ tool: "read", path }] }).judge(call("read", "secrets"), {
      paths: ["a"],
      cwd,
    });
  expect(judge("deny", "secrets/**").denied).toBe("permissions.deny[0]");
  for (const path of ["secrets/?", "secrets/[.]", "secrets/*"]) expect(judge("allow", path).allowed).toBeUndefined();
});

test("a path longer than any system opens is still followed through its links", () => {
  const rules = new Rules({ allow: [], deny: [{ tool: "edit", path: "secrets" }] });
  for (const path of [`harmless/${"a/".repeat(50_000)}b`, `${"./".repeat(50_000)}harmless/b`]) {
    expect(rules.judge(call("edit", path), { paths: ["a"], cwd }).denied).toBe("permissions.deny[0]");
  }
});
