import { saveBounds } from "../permissions/bounds.js";
import type { AcpSettings } from "../system/config/schema.js";
import { makeLaunchFolder, startProgram } from "../terminals/program.js";
import { configuredProgram } from "./acp/configured.js";
import type { AcpProgram } from "./acp/program.js";
import { acpProvider } from "./acp/provider.js";
import { boundsOf } from "./bounds.js";
import type { Driver } from "./driver.js";
import { builtIn } from "./list.js";
import { locator } from "./locate.js";
import type { Provider } from "./provider.js";
import { installHook } from "./session/hook.js";
import { ScreenSession } from "./session/session.js";
import { markTrusted } from "./trust.js";

function createProvider(driver: Driver): Provider {
  const { name, program, testedVersion, runsAs, skillFolder } = driver;
  const locate = locator(driver);
  return {
    ...{ name, program, testedVersion, runsAs, skillFolder },
    locate,
    async launch(place, spec) {
      const { dir } = place;
      const bin = locate(spec.env, spec.bin);
      makeLaunchFolder(dir);
      saveBounds(dir, boundsOf(spec));
      if (spec.trust) markTrusted(dir);
      const { argv, env } = await driver.prepare({ bin, spec, dir, hook: installHook(dir, name) });
      await startProgram(place, { title: spec.title, cwd: spec.cwd, argv, env: { ...spec.env, ...env } });
    },
    connect: (place, listener) => new ScreenSession(driver, place, listener),
  };
}

const providers = new Map(
  builtIn.map((program) => [program.name, "acp" in program ? acpProvider(program) : createProvider(program)]),
);

const acpPrograms = builtIn.filter((program): program is AcpProgram => "acp" in program);

/** The built-in providers. */
export const providerNames: readonly string[] = [...providers.keys()];

/** `settings` are the configuration's for that name. With `acp` they make a provider, or stand in for a driver. */
export function getProvider(name: string, settings: AcpSettings = {}): Provider | undefined {
  const known =
    acpPrograms.find((program) => program.name === name) ??
    acpPrograms.find(({ runsAs }) => runsAs?.test(settings.acp?.[0] ?? ""));
  const isChanged = settings.acp?.length || (known && (settings.hosts?.length || settings.state?.length));
  return isChanged ? acpProvider(configuredProgram(name, settings, known)) : providers.get(name);
}
