import { resolve } from "node:path";
import type { AcpSettings } from "../../system/config/schema.js";
import { expandHome } from "../../system/home.js";
import type { AcpProgram } from "./program.js";

/** The program that the configuration describes, over what is built in under the same name. */
export function configuredProgram(name: string, settings: AcpSettings, builtIn?: AcpProgram): AcpProgram {
  const [program, ...acp] = settings.acp ?? [];
  const known = builtIn ?? { name, program: "", acp, hosts: [], state: () => [], skillFolder: () => undefined };
  return {
    ...known,
    ...(program && { program, acp, install: undefined, testedVersion: undefined }),
    moreHosts: settings.hosts,
    state: (env) => [...known.state(env), ...(settings.state ?? []).map((folder) => resolve(expandHome(folder, env)))],
  };
}
