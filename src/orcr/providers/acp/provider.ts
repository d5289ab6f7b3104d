import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { PermissionMode } from "../../contract/agent.js";
import { saveBounds } from "../../permissions/bounds.js";
import { entriesIn } from "../../permissions/sandbox/disk.js";
import { amendSandbox } from "../../permissions/sandbox/index.js";
import { confines, loadPolicy, sandboxOfLaunch } from "../../permissions/sandbox/policy.js";
import { expandHome } from "../../system/home.js";
import { makeLaunchFolder, startProgram } from "../../terminals/program.js";
import { boundsOf } from "../bounds.js";
import { locator } from "../locate.js";
import { type LaunchSpec, type Provider, ProviderError } from "../provider.js";
import { modelHosts } from "./hosts.js";
import { type HostPlan, savePlan } from "./plan.js";
import type { AcpProgram } from "./program.js";
import { HostSession } from "./session.js";

const HOST = fileURLToPath(new URL("./host/main.js", import.meta.url));
/** The host only passes messages on, so it trades peak speed for about 10 MB. */
const SMALL_HEAP = [
  "--optimize-for-size",
  "--max-semi-space-size=1",
  "--no-opt",
  "--no-sparkplug",
  "--single-threaded",
];
const MAX_SILENCE_MS = 300_000;

function needsSandbox({ name, asksFirst }: AcpProgram, mode: PermissionMode, fault = ""): string | undefined {
  if (asksFirst || mode === "bypass") return undefined;
  const why = `${name} is not known to ask before it acts, so only a sandbox can hold it to ${mode}.`;
  return `${why} ${fault} Or run it with --permissions bypass.`;
}

/** Lets the program's own needs into the launch's sandbox, if it is to have one. `given` holds the files made for it. */
function confine(program: AcpProgram, spec: LaunchSpec, launchDir: string, given: string): HostPlan["sandbox"] {
  const { settings = [], moreHosts = [] } = program;
  if (!spec.sandbox) {
    const refusal = needsSandbox(program, spec.permissions, spec.noSandbox);
    if (refusal) throw new ProviderError("unsupported", refusal);
    return undefined;
  }
  const dir = sandboxOfLaunch(launchDir);
  if (!confines(loadPolicy(dir))) return undefined;
  const state = program.state(spec.env);
  const hosts = [...modelHosts(program, spec.env), ...moreHosts];
  const protect = settings.map((entry) => join(state[0] ?? "", entry));
  for (const folder of [...state, ...protect.map(dirname)])
    if (!existsSync(folder)) mkdirSync(folder, { recursive: true, mode: 0o700 });
  // The sandbox shows any agent some of these, such as saved output, and would leave them read-only to their owner too.
  const inner = state.flatMap((folder) => entriesIn(folder)).filter((entry) => entry.isDirectory());
  state.push(...inner.map(({ parentPath, name }) => join(parentPath, name)));
  amendSandbox(dir, { hosts, state, protect, login: [given, ...(program.reads?.(spec.env) ?? [])], hints: false });
  return { dir, knowsHosts: hosts.length > 0, canLeave: spec.permissions === "ask" };
}

function planFor(program: AcpProgram, bin: string, spec: LaunchSpec, dir: string): HostPlan {
  const { name, setsItselfUp, modelVariable, quirks = {} } = program;
  const { cwd, model, effort, resume, unattended, mcpServers = {}, maxSilenceMs = MAX_SILENCE_MS } = spec;
  const given = join(dir, "given");
  mkdirSync(given);
  const setup = program.setUp?.(spec, (file, text) => {
    writeFileSync(join(given, file), text, { mode: 0o600 });
    return join(given, file);
  });
  const { args = [], env, takes = [] } = setup ?? {};
  const sandbox = confine(program, spec, dir, given);
  return {
    ...{ name, cwd, sandbox, quirks, resume, maxSilenceMs, unattended },
    argv: [bin, ...program.acp.map((word) => expandHome(word, spec.env)), ...args, ...(spec.args ?? [])],
    before: sandbox && setsItselfUp ? [bin, ...program.acp] : undefined,
    env: { ...spec.env, ...env },
    modelName: model ?? (modelVariable && spec.env[modelVariable]),
    model: takes.includes("model") ? undefined : model,
    effort: takes.includes("effort") ? undefined : effort,
    mcpServers: takes.includes("mcpServers") ? {} : mcpServers,
    mcpNames: Object.keys(mcpServers),
  };
}

/** A provider that runs a host in the pane, which talks to the program over the Agent Client Protocol. */
export function acpProvider(program: AcpProgram): Provider {
  const locate = locator(program);
  return {
    ...program,
    locate,
    needsSandbox: (mode, fault) => needsSandbox(program, mode, fault),
    async launch(place, spec) {
      const bin = locate(spec.env, spec.bin);
      makeLaunchFolder(place.dir);
      saveBounds(place.dir, boundsOf(spec));
      savePlan(place.dir, planFor(program, bin, spec, place.dir));
      // The host is outside the sandbox, so it gets none of the variables that could make Node load something.
      const env = { PATH: spec.env.PATH ?? "", HOME: spec.env.HOME ?? "" };
      const argv = [process.execPath, ...SMALL_HEAP, HOST, place.dir];
      await startProgram(place, { title: spec.title, cwd: spec.cwd, argv, env });
    },
    connect: (place, listener) => new HostSession(place, listener),
  };
}
