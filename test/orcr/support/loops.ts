import { expect } from "vitest";
import { eventually, type TestHome } from "./home.js";

/** A schedule that does not fire during a test. */
export const RARELY = "0 0 29 2 *";

/** Ways to drive the loops of a test home. */
export function loopsOf(home: TestHome) {
  const runs = async (name: string) => (await home.call("loop.run.ls", { name, all: true })).runs;
  const until = (run: { loop: string; id: string }, status: string) =>
    eventually(async () => {
      const found = (await runs(run.loop)).find(({ id }) => id === run.id);
      expect(found?.status, JSON.stringify(found)).toBe(status);
      return found;
    });
  const output = async (name: string, run?: string) =>
    (await home.call("loop.logs", { name, run })).lines
      .filter(({ source }) => source !== "orcr")
      .map(({ text }) => text);
  const start = async (name: string) => (await home.call("loop.run.start", { name })).run;
  const create = async (name: string, script: string, ...flags: string[]) =>
    (await home.json("loop", "create", name, RARELY, ...flags, "--", "sh", "-c", script)).loop;

  return {
    ...{ runs, until, output, start, create },
    /** Makes a loop of a shell script, and starts a run of it. */
    async launch(name: string, script: string, ...flags: string[]) {
      await create(name, script, ...flags);
      return start(name);
    },
    /** Waits for the first `count` lines that a run prints. */
    printed: (run: { loop: string; id: string }, count = 1) =>
      eventually(async () => {
        const lines = await output(run.loop, run.id);
        expect(lines.length).toBeGreaterThanOrEqual(count);
        return lines;
      }),
  };
}
