import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { eventually, type TestHome } from "./home.js";

/** Holds an agent or a run at a known point, for as long as the test needs. */
export function gateIn({ cwd }: TestHome, name = "gate") {
  return {
    /** A shell command for the home's working folder, which ends once the gate is open. */
    command: `touch ${name}.reached; until [ -e ${name} ]; do sleep 0.05; done`,
    reached: () => eventually(() => expect(existsSync(join(cwd, `${name}.reached`))).toBe(true)),
    open: () => writeFileSync(join(cwd, name), ""),
  };
}
