import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { Rules } from "../../../dist/orcr/permissions/rules.js";
import { parseShell } from "../../../dist/orcr/permissions/shell.js";

function judge(command: string, { allow = [], deny = [] }: { allow?: string[]; deny?: string[] }) {
  const rules = (list: string[]) => list.map((words) => ({ tool: "shell", command: words }));
  const call = { kind: "shell", tool: "Bash", input: {}, command };
  const ruling = new Rules({ allow: rules(allow), deny: rules(deny) }).judge(call, { paths: ["a"], cwd: "/" });
  return ruling.denied ? "denied" : ruling.doubted ? "asked" : ruling.allowed ? "allowed" : "neither";
}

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
  ...[
    "rm -rf x",
    "rm -fr x",
    "rm -r x -f",
    "/bin/rm -rf x",
    "\\rm -rf x",
    "r''m -rf x",
    "X=1 rm -rf x",
    "git push origin",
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
    "echo x | sh",
    "sh <<EOF\nls\nEOF",
    'sh -c "$X"',
    'eval "$X"',
    "source x",
    "$'\\x72m' -rf x",
    "f() { ls; }",
    "for x do git push; done",
    "ls 'open",
  ],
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
  for (const unit of ["$(", "(", "sudo -u x ", "eval ", "a ", "'", "1", "<<A ", "a=", "${a"]) {
    expect(["asked", "neither"]).toContain(judge(unit.repeat(20_000), { deny }));
  }
});

test("agrees with real shells on what a line runs", () => {
  const folder = mkdtempSync(join(tmpdir(), "orcr-shell-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const log = join(folder, ".ran");
  for (const name of ["good", "bad"])
    writeFileSync(join(folder, name), `#!/bin/sh\necho ${name} >> '${log}'\n`, { mode: 0o755 });
  const piece = fc.constantFrom(
    ...[
      "good",
      "good x",
      "bad",
      "b'a'd",
      "b\\ad",
      "ba",
      "d",
      "x",
      "env ",
      "eval ",
      "A=",
      "$A",
      "b?d",
      "{bad,x}",
      "{ ",
      "; }",
      "! ",
    ],
    ...[
      " ",
      " ",
      " ",
      ";",
      " && ",
      " || ",
      "|",
      "\n",
      "\\\n",
      "\\",
      "'",
      '"',
      "#",
      "$(",
      "(",
      ")",
      "`",
      " <<E\n",
      "\nE\n",
      " 2>&1",
    ],
  );
  const pieces = fc.array(piece, { maxLength: 7 }).map((all) => all.join(""));
  const lines = fc
    .sample(fc.tuple(fc.constantFrom("", "good ", "good "), pieces), { seed: 7, numRuns: 2500 })
    .map((parts) => parts.join(""));
  const seen = { allowed: 0, cleared: 0 };
  for (const line of new Set(lines)) {
    const isAllowed = judge(line, { allow: ["good"] }) === "allowed";
    const isCleared = judge(line, { deny: ["bad"] }) === "neither";
    if (!(isAllowed || isCleared) || !/b.*d/s.test(line)) continue;
    seen.allowed += Number(isAllowed);
    seen.cleared += Number(isCleared);
    for (const shell of ["/bin/sh", "/bin/bash"]) {
      writeFileSync(log, "");
      spawnSync(shell, ["-c", line], { cwd: folder, env: { PATH: `${folder}:/usr/bin:/bin`, A: "bad" }, input: "" });
      expect(readFileSync(log, "utf8"), `${shell} -c ${JSON.stringify(line)}`).not.toContain("bad");
    }
  }
  expect(Math.min(seen.allowed, seen.cleared)).toBeGreaterThan(30);
}, 120_000);

test("reads back any words that are quoted", () => {
  const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;
  const property = fc.property(fc.array(fc.string({ unit: "grapheme" })), (words) => {
    const script = parseShell(["run", ...words.map(quote)].join(" "));
    expect(script.plain).toBe(true);
    expect(script.commands[0].words).toEqual(["run", ...words].map((text) => ({ text, expands: false })));
  });
  fc.assert(property, { seed: 7 });
});
