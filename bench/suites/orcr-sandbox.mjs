// What the sandbox adds to a command. Each run passes the real hook of a launched agent, as its program would, and then
// runs what the hook gives back. The agent works in a copy of this repository.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { ensureProgram, ensureSandbox } from "../../scripts/programs.mjs";
import { root as project, run } from "../../scripts/run.mjs";
import { measure, report, reportRatio } from "../measure.mjs";
import { withHome } from "../orcr-home.mjs";

/** The last release that runs on Node 20. */
const SRT = "@anthropic-ai/sandbox-runtime@0.0.78";
const srtFolder = join(project, ".tools", "srt");
const srt = join(srtFolder, "node_modules/.bin/srt");
if (!existsSync(srt)) run("npm", ["install", "--prefix", srtFolder, "--ignore-scripts", "--loglevel=error", SRT]);
const srtNeeds = [
  ensureProgram("socat", { conda: "socat", apt: "socat" }),
  ensureProgram("rg", { conda: "ripgrep", apt: "ripgrep" }),
];
const PATH = [...ensureSandbox(), ...[process.execPath, ...srtNeeds].map(dirname), "/usr/bin", "/bin"].join(":");

// An allow rule takes its command out of the sandbox, and leaves the rest of the way the same.
const config = { permissions: { allow: [{ tool: "shell", command: "test -d" }] } };

await withHome({ config, envFor: () => ({ PATH }) }, async ({ base, root, env, client, orcr }) => {
  const cwd = join(base, "work");
  for (const folder of ["src", "docs"]) cpSync(join(project, folder), join(cwd, folder), { recursive: true });
  execFileSync("git", ["init", "-q"], { cwd, env });
  const { agent } = await client.call("agent.run", { name: "bench", agent: "mock", cwd, gc: "never" });
  orcr("agent", "wait", agent.uuid);

  async function execute(program, ...args) {
    const [code] = await once(spawn(program, args, { cwd, env, stdio: "ignore", detached: true }), "exit");
    if (code !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${code}`);
  }
  async function throughOrcr(command) {
    const hook = spawn("/bin/sh", [join(root, "run", agent.uuid, "hook.sh"), "gate"]);
    hook.stdin.end(JSON.stringify({ hook_event_name: "PreToolUse", tool_name: "run", tool_input: { command } }));
    const reply = JSON.parse(await text(hook.stdout));
    if (reply.say !== "allow") throw new Error(`The gate said ${JSON.stringify(reply)}`);
    await execute("bash", "-c", reply.input?.command ?? command);
  }
  const settings = join(base, "srt.json");
  const filesystem = { denyRead: ["~/.ssh"], allowWrite: [cwd], denyWrite: [] };
  writeFileSync(settings, JSON.stringify({ filesystem, network: { allowedDomains: [], deniedDomains: [] } }));

  const ms = await measure(
    {
      // It fails unless it really is in the sandbox.
      inside: () => throughOrcr("test ! -w .."),
      outside: () => throughOrcr("test -d .."),
      srt: () => execute(srt, "--settings", settings, "-c", "test ! -w .."),
      bare: () => execute("bash", "-c", "test -d .."),
    },
    { rounds: 15, roundMs: 100 },
  );
  report("What the sandbox adds to a command", ms.inside - ms.outside, { atMost: 30, unit: "ms" });
  reportRatio("The same, against what the srt command adds", ms.inside - ms.outside, ms.srt - ms.bare, { atMost: 0.5 });
});
