import { saveBounds } from "../permissions/bounds.js";
import { makeLaunchFolder, startProgram } from "../terminals/program.js";
import { boundsOf } from "./bounds.js";
import type { Driver } from "./driver.js";
import { builtIn } from "./list.js";
import { locator } from "./locate.js";
import type { Provider } from "./provider.js";
import { installHook } from "./session/hook.js";
import { Session } from "./session/session.js";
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
    connect: (place, listener) => new Session(driver, place, listener),
  };
}

const providers = new Map(builtIn.map((driver) => [driver.name, createProvider(driver)]));

export const getProvider = (name: string): Provider | undefined => providers.get(name);

export const providerNames: readonly string[] = [...providers.keys()];
