import { basename, dirname, join, resolve } from "node:path";
import { configHome } from "../../permissions/sandbox/secrets.js";
import type { AcpSettings } from "../../system/config/schema.js";
import { expandHome } from "../../system/home.js";
import type { Environment } from "../../system/markers.js";
import type { AcpProgram } from "./program.js";

/** The program that the configuration describes, over what is built in for it. */
export function configuredProgram(name: string, settings: AcpSettings, builtIn?: AcpProgram): AcpProgram {
  const [program, ...acp] = settings.acp ?? [];
  const known = builtIn ?? { name, program: "", acp, hosts: [], state: () => [], skillFolder: () => undefined };
  const added = (env: Environment) => (settings.state ?? []).map((folder) => resolve(expandHome(folder, env)));
  return {
    ...known,
    name,
    ...(program && { program, acp, install: undefined, testedVersion: undefined }),
    moreHosts: settings.hosts,
    state: (env) => [...known.state(env), ...added(env)],
    // By convention a program keeps its settings in a folder that has its name.
    reads: (env) => [
      ...[name, basename(program ?? name)].map((own) => join(configHome(env), own)),
      ...added(env).filter((folder) => dirname(folder) === configHome(env)),
    ],
  };
}
