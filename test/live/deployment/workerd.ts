// Bundles a Worker as Wrangler does, and serves it with the real workerd on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { builtinModules, createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { build } from "esbuild";
import { onTestFinished } from "vitest";

const workerd = createRequire(import.meta.url)("workerd").default;

const configOf = (compatibilityDate, env) => `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [
    (name = "main", worker = (
      modules = [(name = "worker.js", esModule = embed "worker.js")],
      compatibilityDate = "${compatibilityDate}",
      compatibilityFlags = ["nodejs_compat"],
      bindings = [${Object.entries(env).map(([name, text]) => `(name = "${name}", text = "${text}")`)}],
    )),
    (name = "internet", network = (allow = ["127.0.0.1/32"])),
  ],
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
);`;

/** Gives the Worker's address. It is stopped when the test ends. */
export async function serveWorker(resolveDir, contents, compatibilityDate, env = {}) {
  const folder = mkdtempSync(join(tmpdir(), "orpc-agent-workerd-"));
  await build({
    stdin: { contents, resolveDir },
    outfile: join(folder, "worker.js"),
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker"],
    external: ["node:*", "cloudflare:*", ...builtinModules],
    banner: { js: 'import { createRequire } from "node:module"; const require = createRequire("/");' },
  });
  writeFileSync(join(folder, "config.capnp"), configOf(compatibilityDate, env));
  const stdio = ["ignore", "inherit", "inherit", "pipe"];
  const child = spawn(workerd, ["serve", "config.capnp", "--control-fd=3"], { cwd: folder, stdio, env: {} });
  const ended = once(child, "exit");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
    rmSync(folder, { recursive: true });
  });
  for await (const line of createInterface(child.stdio[3])) return `http://127.0.0.1:${JSON.parse(line).port}`;
  throw new Error("workerd did not start");
}
