import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { parseShell } from "../../../dist/orcr/permissions/shell.js";
import { byRules, commandRules, shellCall, verdictOf } from "../support/verdicts.js";

const cwd = realpathSync(mkdtempSync(join(tmpdir(), "orcr-shell-")));
for (const folder of ["api/src", "web", "vendor/.git"]) mkdirSync(join(cwd, folder), { recursive: true });
symlinkSync("..", join(cwd, "out"));
afterAll(() => rmSync(cwd, { recursive: true }));

const judge = (command: string, { allow = [], deny = [] }, more = {}) =>
  byRules(verdictOf(shellCall(command, more), { cwd, allow: commandRules(allow), deny: commandRules(deny) }));

const message = (text: string) => `git commit -m "$(cat <<'EOF'\n${text}\nEOF\n)"`;

test.each([
  ...["npm test 2>&1", "npm test 2>/dev/null", "npm test >/dev/null 2>&1", "npm test &>/dev/null </dev/null"],
  ...["npm test 2>&1 | tail", "npm test |& tail -n 20", "npm test | grep -E 'FAIL|a b' | sort -u | head -5 | wc -l"],
  ...["timeout 90 npm test", "pwd && npm test | sed -n 1,20p | cut -c1-200", "npm test | grep -e a -e b | egrep a -A3"],
  ...["cd api && npm test", `cd ${cwd}/api/src; npm test`, "cd api && npm test && cd ../web && npm test"],
  ...["npm test || true", 'npm test; echo "exit: $?"', "npm test # all of them", "cd vendor && npm test"],
  ...[
    message("It's done (at last)\n\n1) one"),
    message("Fix `parse()` for $HOME"),
    message('Call load("a") first (see `main`)'),
    "git commit -F - <<'EOF'\n$(x)\nEOF",
  ],
])("allows what models type: %j", (line) => expect(judge(line, { allow: ["npm test", "git commit"] })).toBe("allowed"));

test.each([
  ...["npm test | tail ../x", "npm test | tail -f x", "npm test | grep -r key /", "npm test | grep -f x", "tail"],
  ...["npm test | grep '' x", "npm test | grep x *", "npm test | sort -o x", "npm test | tee x", "npm test | ./tail"],
  ...["npm test | sed -n 1p x", "npm test | sed -n '1e rm x'", "npm test | cut -c1 x", "npm test | grep -e a x"],
  ...[
    "npm test | grep a -r",
    "npm test | grep -- a -i",
    "timeout 9 rm x",
    "timeout -s npm test",
    "./timeout 9 npm test",
  ],
  ...["npm test >&x", "npm test 2>/dev/null/../../x", "npm test; echo x > y", "npm test; echo ../*", "echo hi"],
  ...["cd .. && npm test", "cd && npm test", "cd out && npm test", "cd - && npm test", "cd $X && npm test"],
  ...["cd api; cd ..; npm test", "cd api | true && cd .. && npm test", "cd api || true && cd .. && npm test"],
  ...["cd ~ && npm test", "cd -P out/.. && npm test", "cd vendor && git commit", "npm test $\\\nX"],
  ...[message("a\nEOF)\nrm x"), message(") $(rm x)"), 'git commit -m "$(cat <<EOF\n$(rm x)\nEOF\n)"'],
  ...[
    "git commit -m \"$(cat <<'EOF' x\na\nEOF\n)\"",
    "git commit -F - <<EOF\n`rm x`\nEOF",
    "git commit -F - <<'EOF'\na",
  ],
])("is in doubt about %j", (line) => expect(judge(line, { allow: ["npm test", "git commit"] })).toBe("neither"));

test("a rule covers no command that starts elsewhere, or is in another shell's language", () => {
  const rules = { allow: ["npm test"], deny: ["git push"] };
  expect(judge("npm test", rules, { cwd: join(cwd, "api") })).toBe("allowed");
  expect(judge("npm test", rules, { cwd: join(cwd, "out") })).toBe("neither");
  expect(judge("npm test", rules, { foreignSyntax: true })).toBe("asked");
  expect(judge("git push", rules, { foreignSyntax: true })).toBe("denied");
  expect(judge(undefined, rules)).toBe("asked");
});

test.each([
  "npm test",
  "npm test -- --watch=false",
  `npm "test" 'a; b'`,
  "npm test && git status | npm test\n",
  "npm \\\n test src/*.ts",
])("allows %j", (line) => expect(judge(line, { allow: ["npm test", "git status"] })).toBe("allowed"));

test.each([
  ...["npm test; rm -rf x", "npm test && rm x", "npm test | sh", "npm test\nrm x", "npm test & rm x", "npm test &"],
  ...[
    "npm test $(rm x)",
    "npm test `rm x`",
    'npm test "$(rm x)"',
    "npm test <(rm x)",
    "npm test $X",
    "npm test =(rm x)",
  ],
  ...["npm test > x", "npm test 2>>x", "npm test < x", "npm test &>x", "npm test <<EOF\nx\nEOF"],
  ...[
    "npm testing",
    "npm",
    "npm tes?",
    "X=1 npm test",
    "./npm test",
    "sudo npm test",
    "npm test 'open",
    "npm test\rrm x",
    "",
  ],
])("does not allow %j", (line) => expect(judge(line, { allow: ["npm test"] })).toBe("neither"));

const deny = ["rm -rf", "git push"];

test.each([
  "git stash push -m x",
  "git log --grep 'git push'",
  "git commit -m push",
  "source .venv/bin/activate && pytest",
  ...["rg 'git push' docs", "git grep -n 'rm -rf'", "git -C api log -1 $REV", "git --no-pager log --grep push"],
  ...['source "$HOME/.cargo/env" && cargo test', ". ./env.sh", 'bash test.sh "$FILE"', "bash --version", "hash -r"],
  ...["cc a.c -o $TMPDIR/a && $TMPDIR/a", '"$PWD/bin/tool" x', 'env PATH="$PWD/bin:$PATH" make', "rm $TMPDIR/x"],
  ...["trap 'kill $PID' EXIT", "command -v rm -rf", "tee notes.md <<'E'\nThen git push\nE"],
])("a deny rule has no doubt about %j", (line) => expect(judge(line, { deny })).toBe("neither"));

test.each([
  ...[
    "rm -rf x",
    "rm -fr x",
    "rm -r x -f",
    "/bin/rm -rf x",
    "\\rm -rf x",
    "r''m -rf x",
    "X=1 rm -rf x",
    "git push origin",
    "$'\\x72m' -rf x",
  ],
  ...[
    "ls && rm -rf x",
    "ls | rm -rf x",
    "ls & rm -rf x",
    "(cd a; rm -rf x)",
    "{ rm -rf x; }",
    "! git push",
    ">log git push",
  ],
  ...[
    "if true; then git push; fi",
    "for x do git push; done",
    "case a in a) git push;; esac",
    "cat <<E\n$(git push)\nE",
    "[[ $(git push) ]]",
    "for f in a b; do rm -rf $f; done",
    "echo $(git push)",
    'echo "`git push`"',
    "cat <(git push)",
  ],
  ...[
    "sudo -u root rm -rf x",
    "env -i A=b git push",
    "timeout 5 nice -n 1 git push",
    "ls | xargs rm -rf",
    "command git push",
  ],
  ...[
    "sh -c 'git push'",
    `bash -lc "cd a && sh -c 'rm -rf x'"`,
    "eval git push",
    "git --no-pager push",
    "trap 'git push' EXIT",
    "$HOME/bin/git push",
    "env A=$B git push",
    "A=$(git push) ls",
  ],
])("denies %j, whatever is allowed", (line) =>
  expect(judge(line, { deny, allow: ["git", "ls", "rm"] })).toBe("denied"),
);

test.each([
  ...[
    "$TOOL -rf x",
    "git $VERB",
    "rm $FLAGS x",
    "/bin/r? -rf x",
    "{rm,-rf,x}",
    "git -C elsewhere push",
    "echo push | xargs git",
  ],
  ...[
    "rg --pre 'git push' a",
    "git -c alias.a='!git push' log",
    "git -C $X log",
    'trap "$X" EXIT',
    "hash -p /bin/rm ls",
  ],
  ...["$HOME/$X push", "source $X.sh", 'sh "$X"', "X='git push '; $X/a"],
  ...["echo x | sh", "sh <<EOF\nls\nEOF", 'sh -c "$X"', 'eval "$X"', "source x", "f() { ls; }", "ls 'open"],
  ...[
    "find . -exec rm -rf {} +",
    "ssh host git push",
    `python3 -c 'os.system("git push")'`,
    "env -S 'git push'",
    "sudo $X",
  ],
])("asks about %j", (line) => expect(judge(line, { deny, allow: ["git", "ls", "find"] })).toBe("asked"));

test.each([
  ...[
    "rm x",
    "git status",
    "git log $RANGE",
    "git commit -m 'do not push'",
    "echo rm -rf x",
    "grep -r 'git push' . > found",
  ],
  ...[
    "npm test 2>&1 | tail -5",
    "sh build.sh",
    "ls # rm -rf x",
    "git commit -m \"$(cat <<'EOF'\nIt's done (at last)\nEOF\n)\"",
  ],
])("leaves %j alone", (line) => expect(judge(line, { deny })).toBe("neither"));

test("reads hostile input in bounded time and depth", () => {
  for (const unit of ["$(", "(", "sudo -u x ", "eval ", "a ", "'", "1", "<<A ", "a=", "${a", "a|", '"$(', "cd a;"]) {
    expect(["asked", "neither"]).toContain(judge(unit.repeat(20_000), { deny }));
  }
});

test("reads back any words that are quoted", () => {
  const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;
  const property = fc.property(fc.array(fc.string({ unit: "grapheme" })), (words) => {
    const script = parseShell(["run", ...words.map(quote)].join(" "));
    expect(script.plain).toBe(true);
    expect(script.commands[0].words).toEqual(["run", ...words].map((text) => ({ text, expands: false })));
  });
  fc.assert(property, { seed: 7 });
});
