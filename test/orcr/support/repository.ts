import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { initRepository } from "./governance.js";
import { createHome } from "./home.js";

/** A home whose working folder is a repository with one commit. `config` may be a function of that folder. */
export async function homeWithRepository(config: object = {}, options = {}) {
  const home = await createHome(options);
  const git = initRepository(home);
  home.configure(typeof config === "function" ? config(home.cwd) : config);
  const read = (name: string, folder = home.cwd) => readFileSync(join(folder, name), "utf8");
  function write(name: string, text: string, folder = home.cwd) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
  function commit(files: Record<string, string>) {
    for (const [name, text] of Object.entries(files)) write(name, text);
    git("add", "--", ...Object.keys(files));
    git("commit", "--quiet", "-m", `owner: ${Object.keys(files)}`);
    return git("rev-parse", "HEAD");
  }
  /** An agent in a worktree that has run `line`, and is idle. */
  async function worked(path: string, line: string, input = {}) {
    const { agent } = await home.call("agent.run", { path, prompt: `@run ${line}`, worktree: true, ...input });
    await home.answer(path);
    return agent;
  }
  return { ...home, git, read, write, commit, worked };
}
