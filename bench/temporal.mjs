import { existsSync } from "node:fs";
import { tsImport } from "tsx/esm/api";
import { run } from "../scripts/run.mjs";

if (!existsSync(new URL("../test/live/node_modules/@temporalio/worker", import.meta.url))) {
  run(process.execPath, ["scripts/setup.mjs", "--live"]);
}
const support = await tsImport("../test/live/support/temporal.ts", import.meta.url);

export const { startProcess, endProcess } = support;

/** Runs `work` with a Temporal server and a project that has its SDK, and ends both. */
export async function withTemporal(work) {
  const project = support.createProject();
  const temporal = await support.startTemporal();
  try {
    return await work({ temporal, project });
  } finally {
    await temporal.destroy();
    project.destroy();
  }
}
