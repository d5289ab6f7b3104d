// A Temporal server of the test's own, on loopback, and a project that has this package installed beside Temporal's SDK.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Client, Connection } from "@temporalio/client";
import { ensureProgram } from "../../../scripts/programs.mjs";
import { root } from "../../../scripts/run.mjs";
import { freePort } from "./ports.js";

const isRunning = (child?: ChildProcess) => child?.exitCode === null && child.signalCode === null;

export async function endProcess(child: ChildProcess | undefined, signal: NodeJS.Signals = "SIGKILL") {
  if (!isRunning(child)) return;
  child.kill(signal);
  await once(child, "exit");
}

/** Starts a program, and resolves once it has printed `ready`. */
export async function startProcess(command: string, args: string[], options: object, ready: RegExp) {
  const child = spawn(command, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const abandon = () => child.kill("SIGKILL");
  process.setMaxListeners(0).on("exit", abandon);
  child.on("exit", () => process.off("exit", abandon));
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (text) => (output = (output + text).slice(-20_000)));
  for (const deadline = Date.now() + 120_000; !ready.test(output); await setTimeout(25)) {
    if (isRunning(child) && Date.now() < deadline) continue;
    abandon();
    throw new Error(`${args.join(" ")} did not start:\n${output}`);
  }
  return Object.assign(child, { output: () => output });
}

/** With `durable` it keeps its state in a file, through `restart`. End with `destroy()`. */
export async function startTemporal({ durable = false } = {}) {
  const program = ensureProgram("temporal", { conda: "temporalio-cli", usePath: false });
  const folder = mkdtempSync(join(tmpdir(), "orpc-agent-temporal-"));
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const flags = ["server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", String(port)];
  if (durable) flags.push("--db-filename", join(folder, "temporal.db"));
  const launch = () => startProcess(program, flags, { env: { HOME: folder } }, /Server:\s+\S+:\d+/);
  let server = await launch();
  const connection = await Connection.connect({ address });
  return {
    address,
    client: new Client({ connection }),
    pid: () => server.pid,
    stop: () => endProcess(server),
    async restart() {
      await endProcess(server);
      server = await launch();
    },
    async destroy() {
      await connection.close();
      await endProcess(server);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** A scratch project laid out as `npm install` would leave it. The worker's SDK is too heavy for the repository's root. */
export function createProject({ withTemporal = true } = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "orpc-agent-project-")));
  const modules = join(folder, "node_modules");
  for (const name of ["dist", "package.json"])
    cpSync(join(root, name), join(modules, "orpc-agent", name), { recursive: true });
  const link = (name: string, from: string) => {
    mkdirSync(dirname(join(modules, name)), { recursive: true });
    symlinkSync(join(from, "node_modules", name), join(modules, name));
  };
  const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  for (const name of [...Object.keys(dependencies), "@orpc/server", "@types", "tsx"]) link(name, root);
  if (withTemporal) link("@temporalio", join(root, "test/live"));
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  return {
    folder,
    orcr: join(modules, "orpc-agent/dist/orcr/apps/cli/main.js"),
    /** Copies a folder of the repository in. */
    add: (path: string) => cpSync(join(root, path), folder, { recursive: true }),
    destroy: () => rmSync(folder, { recursive: true, force: true }),
  };
}
