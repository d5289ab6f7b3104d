import { findExecutable } from "../system/executable.js";
import { expandHome } from "../system/home.js";
import { makeLaunchFolder, startProgram } from "../terminals/program.js";
import type { Driver } from "./driver.js";
import { drivers } from "./drivers.js";
import { saveBounds } from "./permissions/modes.js";
import { type Provider, ProviderError } from "./provider.js";
import { markTrusted } from "./session/dialog-watch.js";
import { installHook } from "./session/hook.js";
import { Session } from "./session/session.js";

export { providerNames } from "./names.js";

function createProvider(driver: Driver): Provider {
  const { name, program } = driver;
  const locate: Provider["locate"] = (env, bin) => {
    const found = findExecutable(expandHome(bin || program, env), env.PATH);
    if (found) return found;
    const advice = bin
      ? `Check defaults.providers.${name}.bin.`
      : `Install it with \`${driver.install}\`, or set defaults.providers.${name}.bin.`;
    throw new ProviderError("integration_missing", `Cannot find the program ${bin || program}. ${advice}`);
  };
  return {
    name,
    program,
    skillFolder: driver.skillFolder,
    locate,
    async launch(place, spec) {
      const { dir } = place;
      const bin = locate(spec.env, spec.bin);
      makeLaunchFolder(dir);
      saveBounds(dir, spec);
      if (spec.trust) markTrusted(dir);
      const { argv, env } = await driver.prepare({ bin, spec, dir, hook: installHook(dir, name) });
      await startProgram(place, { title: spec.title, cwd: spec.cwd, argv, env: { ...spec.env, ...env } });
    },
    connect: (place, listener) => new Session(driver, place, listener),
  };
}

const providers = new Map(drivers.map((driver) => [driver.name, createProvider(driver)]));

export const getProvider = (name: string): Provider | undefined => providers.get(name);
