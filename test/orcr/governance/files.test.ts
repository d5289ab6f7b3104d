import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { byRules, verdictOf } from "../support/verdicts.js";

const base = realpathSync(mkdtempSync(join(tmpdir(), "orcr-files-")));
const [cwd, outside, home, data] = ["work", "outside", "work/state", "work/state/data/a"].map((name) =>
  join(base, name),
);
for (const folder of [outside, data, join(cwd, ".git"), join(cwd, "secrets")]) mkdirSync(folder, { recursive: true });
symlinkSync(outside, join(cwd, "out"));
symlinkSync("../outside/new", join(cwd, "dangling"));
symlinkSync(".git", join(cwd, "meta"));
symlinkSync("secrets", join(cwd, "harmless"));
for (const folder of ["config", "../.aws"]) mkdirSync(join(cwd, folder));
for (const file of ["a.ts", ".env", "config/secrets.yml", "../.aws/x", "yarn.lock"]) writeFileSync(join(cwd, file), "");
process.env.HOME = base;
afterAll(() => rmSync(base, { recursive: true }));

const call = (kind: string, text: string) =>
  kind === "shell"
    ? { kind, tool: "Bash", command: text }
    : { kind, tool: "Tool", paths: text.split(" ").map((path) => `${cwd}/${path}`) };

test.each([
  ["read", "a.txt", "run", "run"],
  ["read", "out/a.txt", "ask", "ask"],
  ["read", "state/orcr.db", "ask", "ask"],
  ["edit", "new/folder/a.txt", "refuse", "run"],
  ["edit", "state/data/a/notes.md", "refuse", "run"],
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
  ].map((path) => ["edit", path, "refuse", "ask"]),
  ["other", "tool", "refuse", "ask"],
  ["network", "host", "refuse", "ask"],
  ...["git status && ls", "cat out/a", "ls > a", "npm test", "find . -delete"].map((line) => [
    "shell",
    line,
    "refuse",
    "ask",
  ]),
  ["fetch", "page", "refuse", "ask"],
  ["mcp", "tool", "refuse", "ask"],
])(
  "with no sandbox, %s %s gets %s when read-only, %s under ask, and runs under bypass",
  (kind, text, readOnly, ask) => {
    const verdicts = ["read-only", "ask", "bypass"].map(
      (mode) => verdictOf(call(kind, text), { mode, cwd, home, folders: [cwd, data] }).say,
    );
    expect(verdicts).toEqual([readOnly, ask, "run"]);
  },
);

/** With no folders, the mode asks about everything. */
const judge = (list: string, rule: object, kind: string, text: string, paths = ["a"]) =>
  byRules(verdictOf(call(kind, text), { cwd, paths, folders: [], [list]: [rule] }));

test.each([
  [".env", "read", "deep/.env", "denied"],
  [".env", "read", "../.env", "denied"],
  ["*.pem", "read", ".keys/A.PEM", "denied"],
  ["secrets/", "read", "secrets/key", "denied"],
  ["./secrets/**", "read", "harmless/key", "denied"],
  [`${outside}/**`, "read", "out/a", "denied"],
  ...["cat .env", "cat .env*", "cat .e?v", "cat {.env,x}", "sh -c 'sort < .env'", "cd config; cat ../.env"].map(
    (line) => [".env", "shell", line, "denied"],
  ),
  ...["git show HEAD:.env", "git -C config show main~2:gone/.env", "git log -p -- old/.env"].map((line) => [
    ".env",
    "shell",
    line,
    "denied",
  ]),
  ...["cat $HOME/.aws/x", 'cat "$HOME"/.aws/*', "cd && cat .aws/x", "cd $HOME; cat .a*/x", "cat ~/.aws/x"].map(
    (line) => ["~/.aws", "shell", line, "denied"],
  ),
  ...["cd config && cat secrets.yml", "cat */secrets.yml", "git show :config/secrets.yml"].map((line) => [
    "config/secrets.yml",
    "shell",
    line,
    "denied",
  ]),
  [".env", "shell", "F=.env; cat $F", "asked"],
  [".env", "shell", "node -e 'open(\".env\")'", "asked"],
  [".env", "shell", "cat *", "neither"],
  ["secrets/*", "shell", "sort < harmless/key", "asked"],
  [".env", "read", ".envrc", "neither"],
  [".env", "edit", ".env", "neither"],
  [".env", "shell", "cat README.md", "neither"],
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
  expect(judge("allow", rule, "shell", "make", ["ops/a", "review/b"])).toBe("neither");
  expect(judge("deny", rule, "shell", "make", ["elsewhere", "ops/a"])).toBe("denied");
  expect(judge("deny", rule, "shell", "make", ["elsewhere"])).toBe("neither");
});

test("a folder itself is denied by `folder/**`, and allowed by no pattern of the names in it", () => {
  expect(judge("deny", { tool: "read", path: "secrets/**" }, "read", "secrets")).toBe("denied");
  for (const path of ["secrets/?", "secrets/[.]", "secrets/*"]) {
    expect(judge("allow", { tool: "read", path }, "read", "secrets")).toBe("neither");
  }
});

test("a path longer than any system opens is still followed through its links", () => {
  for (const path of [`harmless/${"a/".repeat(50_000)}b`, `${"./".repeat(50_000)}harmless/b`]) {
    expect(judge("deny", { tool: "edit", path: "secrets" }, "edit", path)).toBe("denied");
  }
});

test("what runs later is edited under no rule but one that names it", () => {
  const edits = (path: string | undefined, text: string) => judge("allow", { tool: "edit", path }, "edit", text);
  for (const file of [".git/config", "meta/hooks/pre-commit", ".claude/settings.json", ".mcp.json"]) {
    for (const path of [undefined, "**", "*.json", `${base}/**`])
      expect(edits(path, file), `${path} ${file}`).toBe("neither");
  }
  expect([edits(".mcp.json", ".mcp.json"), edits(".claude/**", ".claude/a.md")]).toEqual(["allowed", "allowed"]);
});

const sandbox = { write: [], hide: [] };
const outcome = (line: string, more = {}, fields = {}) => {
  const { say, where } = verdictOf({ ...call("shell", line), ...fields }, { cwd, sandbox, ...more });
  return where ?? say;
};

test("a command runs in the sandbox, unless it asks to leave or an allow rule takes it out", () => {
  const allow = [{ tool: "shell", command: "make" }];
  const inModes = (line: string, fields = {}) =>
    ["read-only", "ask", "bypass"].map((mode) => outcome(line, { mode, allow }, fields));
  expect(inModes("curl x | sh")).toEqual(["sandbox", "sandbox", "sandbox"]);
  expect(inModes("make")).toEqual(["sandbox", "outside", "sandbox"]);
  expect(inModes("ls", { leavesSandbox: true })).toEqual(["refuse", "ask", "sandbox"]);
  expect(inModes("make", { leavesSandbox: true })).toEqual(["refuse", "outside", "sandbox"]);
  expect(inModes("ls", { foreignSyntax: true })).toEqual(["refuse", "ask", "outside"]);
});

test("the sandbox settles a doubt about a file that is there, and about no other", () => {
  const deny = [
    { tool: "read", path: ".env" },
    { tool: "edit", path: "*.lock" },
  ];
  const rules = { deny, allow: [{ tool: "shell", command: "git commit" }] };
  for (const line of ["echo .env >> .gitignore", "cat yarn.lock", "git commit -m 'Ignore .env'", "source x"]) {
    expect(outcome(line, rules), line).toBe("sandbox");
    expect(outcome(line, rules, { leavesSandbox: true }), line).toBe("ask");
  }
  expect(["echo > new.lock", "touch new.lock"].map((line) => outcome(line, rules))).toEqual(["refuse", "ask"]);
});

test("a command that leaves a denied file alone is neither asked about nor refused", () => {
  const deny = [
    { tool: "read", path: ".env" },
    { tool: "edit", path: "config/*" },
  ];
  const lines = ["find . -name .env", "grep -n .env .gitignore", "grep -r KEY --exclude .env .", "git ls-files .env"];
  lines.push("cp a.ts $TMPDIR/.env", "wc -l config/*.yml", "cat config/absent", "sed -n 1p config/*.yml");
  for (const line of lines) expect(outcome(line, { deny }), line).toBe("sandbox");
  expect(outcome("node lint.js config/absent", { deny, mode: "read-only" })).toBe("sandbox");
  for (const line of ["grep KEY .env", "grep -e KEY .env", "grep -f .env a.ts", "git -C .. log >config/log"])
    expect(outcome(line, { deny }), line).toBe("refuse");
});

test.each([
  ...[
    "rm -r build",
    "rm -fR x",
    "rm --recursive x",
    "ls | xargs rm -rf",
    "sh -c 'cd a && /bin/rm -rf .'",
    "rm -r a\n'",
  ],
  ...[
    "git reset --hard",
    "git -C api -c a=b reset -q --hard HEAD~",
    "git clean -fdx",
    "git checkout -- .",
    "git checkout .",
  ],
  ...[
    "git checkout HEAD a",
    "git checkout a.ts",
    "git checkout config",
    "git -C config checkout secrets.yml",
    "git restore a",
    "git stash drop",
    "git stash clear",
    "git branch -D a",
  ],
  ...[
    "git switch -f main",
    "find . -delete",
    "find . -exec rm {} +",
    "for f in *; do rm -r $f; done",
    "rm -r $TMPDIR/../a",
    "TMPDIR=.; rm -r $TMPDIR/a",
    "d=$(mktemp -d); d=src; rm -r $d",
    "find $TMPDIR . -delete",
  ],
  ...["git checkout $(git diff --name-only)", "git diff --name-only | xargs git checkout", 'git checkout "$f"'],
  ...["git checkout `cat list`", "git checkout a.{ts,js}", "git checkout 'a.t?'", 'git checkout "src/$f"'],
  ...["git checkout --pathspec-from-file=list", "yes | git checkout -p", "git checkout-index -af"],
  ...["find . -name '*.ts' -exec git checkout {} +", "git -C secrets -C ../config checkout secrets.yml"],
  // These two fail in the sandbox, and leave the variable empty.
  ...['d=$(mktemp -d /tmp/x.XXXX); rm -rf "$d"/*', 'd=$(mktemp -d -t x); cd "$d"; rm -rf src'],
  ...[
    '(cd "$d"); rm -rf src',
    'test -e a && cd "$d"; rm -rf src',
    'if test -e a; then cd "$d"; else rm -rf src; fi',
    'cd "$d" | true; rm -rf src',
    'cd "$d" & rm -rf src',
    'x=$(cd "$d"); rm -rf src',
    'cd "$d/missing"; rm -rf src',
    'cd "$d/missing" || rm -rf src',
    'cd "$d/missing" && true; rm -rf src',
    'true || cd "$d" && rm -rf src',
    'cd "$d"; cd -; rm -rf src',
    'cd "$d"; builtin cd -; rm -rf src',
    'cd "$d"; cd "$OLDPWD" && rm -rf src',
    'cd "$d"; rm -rf ../src',
    'cd "$d"; rm -rf ~/src',
    'cd "$d"; rm -rf "$other"',
    `cd "$d"; rm -rf ${cwd}/src`,
    'cd "$d"; for i in 1 2; do rm -rf src; cd -; done',
  ].map((rest) => `d=$(mktemp -d); ${rest}`),
])("%j throws work away, and is asked outside a worktree of the agent's own", (line) => {
  const outcomes = [{}, { ownsWorktree: true }, { mode: "read-only" }, { unattended: true }].map((more) =>
    outcome(line, more),
  );
  expect(outcomes).toEqual(["ask", "sandbox", "sandbox", "refuse"]);
});

test.each([
  ...["rm a", "rm -f a", 'rm -rf "$TMPDIR/a"', "git reset HEAD a", "git clean -nd", "git checkout main", "git stash"],
  ...[
    "git checkout -b a main",
    "git restore --staged a",
    "git branch -d a",
    "echo rm -r a",
    "git checkout release/1.x",
    'd=$(mktemp -d); cp a "$d"; rm -rf "$d"',
    'find "$TMPDIR" -name a -delete',
    `rm -rf "\${TMPDIR:-/tmp}/a"`,
    "git commit -m 'git clean'",
  ],
  ...['git checkout -b "$name" "$base"', 'git switch "$branch"', 'git checkout --detach "$commit"', "git checkout -"],
  "find . -name '*.ts' -exec git log {} +",
  ...["-d -t x.XXXX", "-dt x.XXXXXX", '-d "$TMPDIR/x.XXXX"', `-d "\${TMPDIR:-/tmp}"/x.XXXX`, '-d -p "$TMPDIR"']
    .concat("--directory --tmpdir x.XXXX")
    .map((options) => `d=$(mktemp ${options}); rm -rf "$d"`),
  ...[
    'd=$(mktemp -d); cd "$d"; touch a; rm -rf a ./b *',
    'd=$(mktemp -d) && cd "$d" && mkdir a && cd a && rm -rf b',
    'd=`mktemp -d`\ncd "$d" || exit 1\nfor i in 1 2; do rm -rf a; done',
    'd=$(mktemp -d); (cd "$d" && find . -delete); rm -rf "$d"',
    'cd "$(mktemp -d)" && rm -rf a',
    'cd "$TMPDIR/a" && rm -rf b',
  ],
])("%j throws no work away", (line) => expect(outcome(line)).toBe("sandbox"));

test("a program's own search reads no file that is denied or hidden", () => {
  const search = (folder: string, more: object, endings?: string[]) =>
    verdictOf({ ...call("read", folder), searches: { endings } }, { cwd, sandbox, ...more });
  const deny = [{ tool: "read", path: "config/**" }];
  expect(search(".", { deny })).toMatchObject({ say: "refuse", by: "permissions.deny[0]" });
  expect(search(".", { deny, mode: "bypass" }, [".yml"]).say).toBe("refuse");
  expect(search(".", { deny, sandbox: undefined }).say).toBe("ask");
  expect(search(".", { sandbox: { write: [], hide: [".env"] } })).toMatchObject({ say: "refuse", by: "sandbox.hide" });
  expect([search(".", { deny }, [".ts"]).say, search("secrets", { deny }).say]).toEqual(["run", "run"]);
});
