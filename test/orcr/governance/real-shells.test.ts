// Generated lines run in real shells, where the only programs are stand-ins that record how they were called.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { byRules, commandRules, shellCall, verdictOf } from "../support/verdicts.js";

const SEED = Number(process.env.SHELL_SEED ?? 7);
const LINES = Number(process.env.SHELL_LINES ?? 3000);

const oneOf = (...texts: string[]) => fc.constantFrom(...texts);
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(""));

const program = oneOf(
  ...[
    "good x",
    "good x",
    "good x",
    "good x",
    "good x",
    "good y",
    "g'oo'd \"x\"",
    "tail",
    "true",
    "echo",
    "cd sub",
    "cd ..",
  ],
  ...["bad", "b'a'd", "b\\ad", "b?d", "{bad,x}", "$A", "$'b\\x61d'", "b\\\nad", "env bad", "A=bad", "cat"],
);
const noise = oneOf(
  "\\",
  "\\\n",
  "'",
  '"',
  "#",
  " #",
  "$",
  "$(",
  "(",
  ")",
  "`",
  "\n",
  ";",
  "\nE\n",
  "E)",
  "{",
  "}",
  "&",
  "<",
);
const separator = oneOf("; ", " && ", " && ", " || ", " | ", "\n", " & ", " |& ");
const tails = [
  "",
  "",
  "",
  " 2>&1",
  " 2>/dev/null ",
  " | tail -5",
  " >f",
  " >&f",
  " bad",
  " 'bad'",
  " # bad",
  " *",
  ' "$?"',
];

const { line } = fc.letrec((tie) => {
  const inner = tie("line");
  const around = (pairs: string[]) =>
    fc.tuple(oneOf(...pairs), inner).map(([shape, text]) => shape.replace("@", () => text));
  const argument = around([
    ...[
      " $(@)",
      ' "$(@)"',
      " `@`",
      " <(@)",
      " '@'",
      ' "@"',
      ` "\${B:-$(@)}"`,
      " $((`@`))",
      " <<<'@'",
      " {x,$(@)}",
      " [$(@)]",
    ],
    ...[" <<E\n@\nE\n", " <<E\n$(@)\nE\n", " <<'E'\n$(@)\nE\n", " <<-E\n\t`@`\n\tE\n"],
    ...[
      " \"$(cat <<'E'\n@\nE\n)\"",
      " \"$(cat <<'E'\n$(@)\nE\n)\"",
      ' "$(cat <<E\n@\nE\n)"',
      " \"$(cat <<'E'\nx\nE\n@)\"",
    ],
  ]);
  const compound = around([
    ...["(@)", "{ @; }", "! @", "time @", "if true; then @; fi", "for v in x; do @; done", "case x in x) @;; esac"],
    ...["eval @", "eval '@'", "sh -c '@'", "[[ $(@) ]]", "v=($(@))", "export v=$(@)"],
  ]);
  const simple = joined(program, oneOf(...tails));
  return {
    line: fc.oneof({ maxDepth: 3 }, simple, joined(inner, separator, inner), joined(program, argument), compound),
  };
});

/** A well-formed line, or one with a stray mark put in. */
const lines = fc
  .tuple(line, fc.array(fc.tuple(fc.nat(), noise), { maxLength: 2 }))
  .map(([text, marks]) =>
    marks.reduce(
      (now, [at, mark]) => now.slice(0, at % (now.length + 1)) + mark + now.slice(at % (now.length + 1)),
      text,
    ),
  )
  // A mark within the one absolute path could send output out of the scratch folder.
  .filter((text) => !text.replaceAll(" 2>/dev/null ", "").includes("/"));

test("real shells run nothing that the verdict did not cover", () => {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "orcr-shells-")));
  onTestFinished(() => rmSync(base, { recursive: true }));
  // Deep enough that no `cd ..` leaves the scratch folder.
  const [bin, log, cwd] = ["bin", "log", "1/2/3/4/5/6/7/8/work"].map((name) => join(base, name));
  const standIn = (name: string, body: string) =>
    writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  mkdirSync(bin);
  for (const name of ["good", "bad", "tail", "cat"]) standIn(name, `printf '%s\\0' "${name}:$PWD:$1" >>'${log}'`);
  standIn("env", 'exec "$@"');
  standIn("sh", 'exec /bin/sh "$@"');

  const seen = { allowed: 0, cleared: 0, denied: 0 };
  for (const text of new Set(fc.sample(lines, { seed: SEED, numRuns: LINES }))) {
    rmSync(cwd, { recursive: true, force: true });
    mkdirSync(join(cwd, "sub"), { recursive: true });
    writeFileSync(join(cwd, "bad"), "");
    const judged = (rules: object) => byRules(verdictOf(shellCall(text), { cwd, ...rules }));
    const isAllowed = judged({ allow: commandRules(["good x"]) }) === "allowed";
    const byDenial = judged({ deny: commandRules(["bad"]) });
    const isCleared = byDenial === "neither" && /b.*d|\$A/s.test(text);
    seen.allowed += Number(isAllowed);
    seen.cleared += Number(isCleared);
    seen.denied += Number(byDenial === "denied");
    for (const shell of isAllowed || isCleared ? ["/bin/bash", "/bin/sh"] : []) {
      writeFileSync(log, "");
      spawnSync(shell, ["-c", text], { cwd, env: { PATH: bin, HOME: base, A: "bad" }, input: "", timeout: 20_000 });
      const ran = readFileSync(log, "utf8").split("\0").slice(0, -1);
      const covered = new RegExp(`^(good:${cwd}(/sub)?:x|(tail|cat):[^:]*:(-\\d+)?)$`);
      const strays = ran.filter((call) => (isAllowed && !covered.test(call)) || (isCleared && call.startsWith("bad:")));
      const made = isAllowed ? readdirSync(cwd, { recursive: true }).filter((name) => !/^(bad|sub)$/.test(name)) : [];
      expect.soft([...strays, ...made], `${shell} -c ${JSON.stringify(text)}`).toEqual([]);
    }
  }
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(50);
}, 600_000);
