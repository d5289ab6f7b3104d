// A nightly loop: this script schedules itself, and each run has an agent report on the folder that it was started in.
// It tries one run at once, and removes the loop afterwards unless given --keep.
// A run cannot answer a trust dialog, so with a real provider use a folder that the provider already trusts.
//   npx tsx examples/fleet/nightly.ts [--agent claude] [--keep]
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { orcr } from "orpc-agent/orcr";
import { agent, keep, rehearse } from "./support.js";

const name = "nightly_report";

async function report(dataDir: string) {
  const prompt = `Sum up the last day's changes to this project in three lines.${rehearse("@say A quiet day.")}`;
  const text = await orcr.ask({ name: "reporter", agent, permissions: "read-only", prompt });
  const file = join(dataDir, `${new Date().toISOString().slice(0, 10)}.md`);
  writeFileSync(file, text);
  console.log(`${text}\nSaved in ${file}`);
}

async function schedule() {
  const argv = [process.execPath, ...process.execArgv, fileURLToPath(import.meta.url), "--agent", agent];
  const { loop } = await orcr.loop.create({ name, cron: "0 3 * * *", timeout: "30m", overlap: "skip", argv });
  console.log(`${name} next fires at ${loop.next_fire_at}.`);
  try {
    const { run } = await orcr.loop.run.start({ name });
    for await (const { text } of orcr.loop.follow({ name, run: run.id })) console.log(text);
    const { runs } = await orcr.loop.run.ls({ name, all: true });
    if (runs.find(({ id }) => id === run.id)?.status !== "ok") process.exitCode = 1;
  } finally {
    if (!keep) await orcr.loop.rm({ names: [name], killActive: true });
  }
}

const { ORCR_LOOP_DATA_DIR } = process.env;
await (ORCR_LOOP_DATA_DIR ? report(ORCR_LOOP_DATA_DIR) : schedule());
