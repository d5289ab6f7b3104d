// Checks what agents need, without a server: it must work when one cannot start.

import { VERSION } from "../../../version.js";
import { messageOf } from "../../contract/errors.js";
import type { Output } from "../../contract/index.js";
import { providerNamed } from "../../features/agents/faults.js";
import { sandboxFault } from "../../permissions/sandbox/index.js";
import { providerNames } from "../../providers/index.js";
import { describeProgram } from "../../providers/version.js";
import { readConfig } from "../../server/configuration.js";
import type { LoadedConfig } from "../../system/config/load.js";
import { providersIn } from "../../system/config/schema.js";
import { ensurePrivateFolder } from "../../system/home.js";
import { withoutMarkers } from "../../system/markers.js";
import { writeFault } from "../../system/store/disk.js";
import { Terminals } from "../../terminals/index.js";
import type { Client } from "../client.js";
import { versionWarning } from "../local-link.js";

export interface Check {
  name: string;
  status: "ok" | "warning" | "error";
  detail: string;
}

async function check(name: string, look: () => string | Promise<string>, failure: Check["status"] = "error") {
  try {
    return { name, status: "ok", detail: await look() } satisfies Check;
  } catch (error) {
    return { name, status: failure, detail: messageOf(error) } satisfies Check;
  }
}

async function describeServer(client: Client): Promise<string> {
  const connection = await client.connectIfRunning();
  if (!connection) return "not running; it starts when a command needs it";
  const status = (await connection.request(client.frame("server.status", {}))) as Output<"server.status">;
  if (status.version === VERSION) return `process ${status.pid}, version ${status.version}`;
  throw new Error(versionWarning(status.version));
}

async function describeSandbox({ config }: LoadedConfig, home: string): Promise<string> {
  const fault = await sandboxFault(config.sandbox, home);
  if (fault) throw new Error(`${fault} Until then, every command that no rule allows is asked.`);
  return `${process.platform === "linux" ? "bubblewrap" : "Seatbelt"}, which held in a trial`;
}

async function describeProvider(
  name: string,
  { config }: LoadedConfig,
  given: Client["env"],
  home: string,
): Promise<string> {
  const [provider, env] = [providerNamed(name, config), withoutMarkers(given)];
  const bin = provider.locate(env, config.defaults.providers[name]?.bin || undefined);
  const fault = provider.needsSandbox && (await sandboxFault(config.sandbox, home));
  const refusal = fault && provider.needsSandbox?.(config.defaults.permissions, fault);
  if (refusal) throw new Error(refusal);
  return describeProgram(bin, provider.testedVersion, env);
}

async function checkPrograms({ home, env }: Client, loaded: LoadedConfig): Promise<Check[]> {
  const { defaults } = loaded.config;
  const terminals = new Terminals(home, { loaded });
  return Promise.all([
    ...loaded.warnings.map((detail): Check => ({ name: "config", status: "warning", detail })),
    check(terminals.chosen, () => terminals.get(terminals.chosen).version()),
    check("sandbox", () => describeSandbox(loaded, home.root), "warning"),
    // A provider that is not installed only limits the choice.
    ...[...new Set([defaults.agent, ...providersIn(loaded.config, providerNames)])].map((name) =>
      check(name, () => describeProvider(name, loaded, env, home.root), "warning"),
    ),
  ]);
}

export async function examine(client: Client): Promise<{ healthy: boolean; checks: Check[] }> {
  const { home, env } = client;
  let loaded: LoadedConfig | undefined;
  const checks = [
    await check("home", () => {
      ensurePrivateFolder(home.root);
      const fault = writeFault(home);
      if (fault) throw fault;
      return home.root;
    }),
    await check("config", () => {
      loaded = readConfig(home, env);
      return "valid";
    }),
    await check("server", () => describeServer(client), "warning"),
    ...(loaded ? await checkPrograms(client, loaded) : []),
  ];
  return { healthy: checks.every(({ status }) => status !== "error"), checks };
}
