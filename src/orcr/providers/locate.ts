import { findExecutable } from "../system/executable.js";
import { expandHome } from "../system/home.js";
import { type ProgramFacts, type Provider, ProviderError } from "./provider.js";

/** Makes a provider's `locate`. */
export const locator =
  ({ name, program, install }: ProgramFacts): Provider["locate"] =>
  (env, bin) => {
    const found = findExecutable(expandHome(bin || program, env), env.PATH);
    if (found) return found;
    const key = `defaults.providers.${name}`;
    const advice =
      bin || !install ? `Check ${key}.${bin ? "bin" : "acp"}.` : `Install it with \`${install}\`, or set ${key}.bin.`;
    throw new ProviderError("integration_missing", `Cannot find the program ${bin || program}. ${advice}`);
  };
