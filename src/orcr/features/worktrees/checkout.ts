import { stateConflict } from "../../contract/errors.js";
import type { Env } from "../../contract/protocol.js";
import { FixedFiles, lastCheckouts } from "../../permissions/sandbox/fixed-files.js";
import { makePolicy, type SandboxRequest } from "../../permissions/sandbox/policy.js";
import { findRepository } from "../../permissions/sandbox/repository.js";
import { runInSandbox } from "../../permissions/sandbox/run.js";
import { createSandbox, Sandbox } from "../../permissions/sandbox/sandbox.js";
import { inSandbox } from "../../permissions/sandbox/scripts.js";
import { shellWord } from "../../system/executable.js";
import type { GitPlace } from "../../system/git.js";
import { git, itemsOf, withoutLocators } from "../../system/git.js";
import { withoutMarkers } from "../../system/markers.js";
import { findTree, killTree } from "../../system/processes.js";
import { runToEnd } from "../../system/run-to-end.js";
import { sleep } from "../../system/timers.js";
import type { Worktree } from "../agents/record.js";
import { gitDirOf, nameOf } from "./places.js";

/** These keep files of their own in the repository, and run nothing from the working tree. */
const KNOWN_FILTER = /^"?(\/[\w./+@-]*\/)?git-(lfs|crypt)"? [\w %-]*$/;
const DRIVER = /^(filter\..+\.(clean|smudge|process)|merge\..+\.driver)$/;
/** An `includeIf "gitdir:…"` often sets these, and would not apply to a git folder outside the repository. */
const ABOUT_COMMITS = /^((user|author|committer|gpg)\..+|commit\.gpgsign|core\.(autocrlf|eol|excludesfile))$/;
const KEPT_OUTPUT = 20_000;
const NAMED_FILES = 50;
const PLACEHOLDER = /%[fOABLPSXY]/g;
/** Marks the processes that orcr runs for a worktree, so that the next server can end what a killed one left. */
const MARK = "ORCR_WORKTREE";

/** The agent's sandbox; or why it should have one and cannot; or neither, if it needs none. */
export type Confinement = () => Promise<{ request?: SandboxRequest; fault?: string }>;

export const endStrays = (worktree: Worktree) => killTree({ marker: `${MARK}=${nameOf(worktree)}` });

/** In place of that mark, for a command in the owner's own folder: it must be left to finish. */
export const finishing = (worktree: Worktree) => ({ [MARK]: `${nameOf(worktree)}.finishing` });

export async function awaitFinishing(worktree: Worktree): Promise<void> {
  while ((await findTree({ marker: `${MARK}=${finishing(worktree)[MARK]}` })).length > 0) await sleep(50);
}

/** The end of a command's output, where the reason for a failure is. */
export const tailOf = (output: string) =>
  (output.length > KEPT_OUTPUT ? `…${output.slice(-KEPT_OUTPUT).toWellFormed()}` : output).trimEnd();

export function commandFailed(
  which: "setup" | "check",
  command: string,
  ended: { code: number | null; output: string },
  isLate: boolean,
  hidden: string[] = [],
) {
  const { code } = ended;
  const how = isLate ? "ran past timings.max_check" : `failed with ${code === null ? "a signal" : `exit code ${code}`}`;
  const output = tailOf(ended.output);
  const message = `The ${which} command ${JSON.stringify(command)} ${how}.\n${output}`.trimEnd();
  const details = { command, exit_code: code, output };
  if (hidden.length === 0) return stateConflict(`${which}_failed`, message, details);
  const ignored = hidden.slice(0, NAMED_FILES);
  const more = hidden.length > ignored.length ? `, and ${hidden.length - ignored.length} more` : "";
  const advice = `It ran without these, which git ignores and which would not land: ${ignored.join(", ")}${more}. If one is part of the work, add it with git add -f. If one is generated, the check or the set-up must make it.`;
  return stateConflict(`${which}_failed`, `${message}\n\n${advice}`, { ...details, ignored });
}

/** A driver's command, to run in a sandbox. git quotes what it puts in for `%f`, so that must stay outside ours. */
function confined(dir: string, command: string): string {
  const values: string[] = [];
  const script = command.replace(PLACEHOLDER, (placeholder) => `"\${${values.push(placeholder)}}"`);
  return [...inSandbox(dir, ["/bin/sh", "-c", script, "sh"]).map(shellWord), ...values].join(" ");
}

/** Runs git and the owner's commands on files that an agent wrote, and none of its code outside its sandbox. */
export class Checkout {
  readonly env: Env;
  readonly #config = new Map<string, string>();
  readonly #settings = [
    // A conflict is for the agent to settle, and not for a recording of how another was settled.
    "rerere.enabled=false",
    // An index is copied between git folders, so it must be one file.
    "core.splitIndex=false",
  ];
  #sandbox: Sandbox | undefined;

  private constructor(
    readonly worktree: Worktree,
    env: Env,
    private readonly confinement: Confinement,
  ) {
    this.env = { ...withoutLocators(withoutMarkers(env)), [MARK]: nameOf(worktree), GIT_OPTIONAL_LOCKS: "0" };
  }

  static async use<Result>(
    worktree: Worktree,
    env: Env,
    confinement: Confinement,
    work: (checkout: Checkout) => Promise<Result>,
  ): Promise<Result> {
    const checkout = new Checkout(worktree, env, confinement);
    try {
      await checkout.#configure();
      return await work(checkout);
    } finally {
      await checkout.#sandbox?.remove();
    }
  }

  get signsCommits(): boolean {
    return /^(true|yes|on|1)$/i.test(this.#config.get("commit.gpgsign") ?? "");
  }

  /** `place` can name another git folder, or another working tree. */
  async git(args: string[], { input, ...place }: Partial<GitPlace> & { input?: string } = {}): Promise<string> {
    const { worktree, env } = this;
    await this.#sandbox?.prepare();
    return git(
      { folder: worktree.folder, gitDir: gitDirOf(worktree), env, settings: this.#settings, ...place },
      args,
      input,
    );
  }

  /** Runs a shell command in the agent's sandbox, if it has one. Where one is wanting, `strict` refuses. */
  async run(command: string, { strict = false, ...options }: { cwd: string; signal?: AbortSignal; strict?: boolean }) {
    const { request, fault } = await this.confinement();
    if (fault && strict) {
      const advice = "Set sandbox.enabled to false to run it without one.";
      throw stateConflict("no_sandbox", `${command} would run an agent's code outside any sandbox. ${fault} ${advice}`);
    }
    const argv = ["/bin/sh", "-c", command];
    const env = { ...this.env, PWD: options.cwd };
    if (!request) return runToEnd(argv, { ...options, env });
    return runInSandbox({ ...request, env: { ...request.env, ...env } }, { argv, ...options });
  }

  /** The protected files that a checkout in the agent's sandbox could not update. */
  async staleFiles(): Promise<string[]> {
    const { request } = lastCheckouts(gitDirOf(this.worktree)).length > 0 ? await this.confinement() : {};
    const repository = request && findRepository(this.worktree.folder);
    return request && repository ? new FixedFiles(makePolicy(request), repository).leftBehind() : [];
  }

  /** The agent's `.gitattributes` picks among the owner's filters and merge drivers, which may run its files. */
  async #configure(): Promise<void> {
    const listed = itemsOf(await this.git(["config", "--list", "-z"]));
    for (const entry of listed) {
      const [key = "", value = "true"] = entry.split(/\n(.*)/s, 2);
      this.#config.set(key, value);
    }
    for (const [key, value] of this.#config) if (ABOUT_COMMITS.test(key)) this.#settings.push(`${key}=${value}`);
    if (!this.#config.has("user.name")) this.#settings.push("user.name=orcr");
    if (!this.#config.has("user.email") && !this.env.EMAIL) this.#settings.push("user.email=orcr@localhost");

    const drivers = [...this.#config].filter(
      ([key, command]) => DRIVER.test(key) && command && !KNOWN_FILTER.test(command),
    );
    const request = drivers.length > 0 ? (await this.confinement()).request : undefined;
    if (!request) return;
    this.#sandbox = new Sandbox(createSandbox({ ...request, id: `${request.id}-git` }));
    for (const [key, command] of drivers) {
      this.#settings.push(`${key}=${confined(this.#sandbox.dir, command)}`);
      if (!/\.(clean|process)$/.test(key)) continue;
      // A filter that the sandbox stops must not let a file through as it is, for that may be a secret in the clear.
      const filter = key.slice(0, key.lastIndexOf("."));
      this.#settings.push(`${filter}.required=true`);
      if (!this.#config.get(`${filter}.smudge`)) this.#settings.push(`${filter}.smudge=cat`);
    }
  }
}
