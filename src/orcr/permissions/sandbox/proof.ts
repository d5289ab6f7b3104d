// Shows that this machine's sandbox holds, by trying it, before any command is trusted to it.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readlinkSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { messageOf } from "../../contract/errors.js";
import { groundworkFor, writePlan } from "./plan.js";
import { findPrograms, loadPolicy } from "./policy.js";
import { createSandbox, removeSandbox } from "./sandbox.js";
import { inSandbox } from "./scripts.js";

const INSTALL = "Install bubblewrap and util-linux with your package manager, as in `sudo apt install bubblewrap`.";
const PERMIT =
  "Bubblewrap needs user namespaces, which Ubuntu 24.04 and many containers restrict: see docs/orcr/sandbox.md.";
const RETRY_MS = 10_000;

/** Each line prints a word only if the sandbox lets it down. */
const TRIAL = `echo >inside || echo write-inside
{ echo >../outside; } 2>/dev/null
[ ! -s ../.ssh/key ] || ! read -r line <../.ssh/key || echo read-secret
[ "$2" != none ] || ! kill -0 "$1" || echo signal
[ "$(readlink /proc/self/ns/net)" != "$2" ] || echo network
[ "$(readlink /proc/self/ns/pid)" != "$3" ] || echo processes`;

async function tryOut(home: string): Promise<void> {
  const base = realpathSync(mkdtempSync(join(home, "trial-")));
  const work = join(base, "work");
  for (const folder of [work, join(base, ".ssh")]) mkdirSync(folder);
  writeFileSync(join(base, ".ssh/key"), "secret\n");
  const env = { HOME: base, ORCR_HOME: join(base, "home"), PATH: `/usr/bin:/bin:${process.env.PATH}` };
  const rules = { hide: [], write: [], network: [], denied: [] };
  const dir = createSandbox({ id: "trial", mode: "ask", folders: [work], env, rules });
  try {
    const policy = loadPolicy(dir);
    writePlan(policy, await groundworkFor(policy));
    const own = ["net", "pid"].map((kind) =>
      process.platform === "linux" ? readlinkSync(`/proc/self/ns/${kind}`) : "none",
    );
    const [program = "", ...args] = inSandbox(dir, ["/bin/sh", "-c", TRIAL, "sh", String(process.pid), ...own]);
    const { stdout } = await promisify(execFile)(program, args, { cwd: work, env, timeout: 30_000 }).catch((error) => {
      throw new Error(error.stderr || error.message);
    });
    const failures = `${stdout}${existsSync(join(base, "outside")) ? "write-outside" : ""}`.trim();
    if (failures || !existsSync(join(work, "inside"))) throw new Error(`It did not hold: ${failures || "nothing ran"}`);
  } finally {
    await removeSandbox(dir);
    rmSync(base, { recursive: true, force: true });
  }
}

const isLinux = process.platform === "linux";

/** Why there is no sandbox, as far as that is known without a trial. */
export function evidentFault({ enabled }: { enabled: boolean }): string | undefined {
  if (!enabled) return "The sandbox is off. To get one, set sandbox.enabled to true in config.json.";
  if (!isLinux && process.platform !== "darwin") return "orcr has a sandbox only on Linux and macOS.";
  const missing = Object.entries(isLinux ? findPrograms() : {}).find(([, path]) => !path)?.[0];
  return missing && `There is no sandbox, because ${missing} is not on the server's PATH. ${INSTALL}`;
}

function findFault(home: string): Promise<string | undefined> {
  return tryOut(home).then(
    () => undefined,
    (error) =>
      `The sandbox failed its trial (${messageOf(error).trim().replace(/\s+/g, " ")}). ${isLinux ? PERMIT : ""}`.trim(),
  );
}

let proof: Promise<string | undefined> | undefined;

/**
 * Why there is no sandbox and how to get one, or nothing if it holds. The trial runs in a scratch folder under orcr's
 * `home`. A success is remembered; a failure only briefly, so that installing bubblewrap needs no restart.
 */
export async function sandboxFault(settings: { enabled: boolean }, home: string): Promise<string | undefined> {
  const evident = evidentFault(settings);
  if (evident) return evident;
  proof ??= findFault(home).then((fault) => {
    if (fault) setTimeout(() => (proof = undefined), RETRY_MS).unref();
    return fault;
  });
  return proof;
}
