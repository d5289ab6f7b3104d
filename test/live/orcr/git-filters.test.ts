import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { ensureProgram } from "../../../scripts/programs.mjs";
import { homeWithRepository } from "../../orcr/support/repository.js";

test("a worktree of an unlocked git-crypt repository is plain text, and lands encrypted", async () => {
  const gitCrypt = ensureProgram("git-crypt", { apt: "git-crypt" });
  const home = await homeWithRepository();
  execFileSync(gitCrypt, ["init"], { cwd: home.cwd, env: home.env, stdio: "pipe" });
  home.commit({ ".gitattributes": "*.key filter=git-crypt diff=git-crypt\n", "a.key": "first\n" });
  await home.worked("a", "echo second >> a.key; cat a.key");
  expect(await home.answer("a")).toBe("first\nsecond");
  await home.json("worktree", "land", "a");
  expect(home.read("a.key")).toBe("first\nsecond\n");
  expect(home.git("cat-file", "blob", "HEAD:a.key")).toMatch(/^.GITCRYPT/s);
});

test("a file that Git LFS tracks is whole in a worktree, and lands as a pointer", async () => {
  const gitLfs = ensureProgram("git-lfs", { apt: "git-lfs" });
  const home = await homeWithRepository();
  execFileSync(gitLfs, ["install"], { cwd: home.cwd, env: home.env, stdio: "pipe" });
  home.commit({ ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n", "a.bin": "first\n" });
  await home.worked("a", "echo second >> a.bin; cat a.bin");
  expect(await home.answer("a")).toBe("first\nsecond");
  home.commit({ "b.bin": "later\n" });
  await home.json("worktree", "land", "a", "--check", "grep -q later b.bin");
  expect([home.read("a.bin"), home.git("status", "--porcelain")]).toEqual(["first\nsecond\n", ""]);
  expect(home.git("cat-file", "blob", "HEAD:a.bin")).toMatch(/^version .*git-lfs/);
});
