// Fan out and merge: one agent reads each file, and another sums up what they found.
//   npx tsx examples/fleet/fan-out.ts [--agent claude]
import { orcr } from "orpc-agent/orcr";
import { z } from "zod";
import { rehearse, sampleProject } from "./support.js";

const { files, workplace } = sampleProject();
const reader = { ...workplace, permissions: "read-only" } as const;
const schema = z.object({ findings: z.array(z.string()) });

async function review(file: string): Promise<string[]> {
  const prompt = `List the faults in ${file}, if it has any.${rehearse(`@say {"findings": ["has no comments"]}`)}`;
  const { findings } = await orcr.ask({ ...reader, name: "file_{rand}", prompt, schema });
  return findings.map((finding) => `${file}: ${finding}`);
}

await orcr.scope(
  "fan_out_{rand}",
  async () => {
    const findings = (await Promise.all(files.map(review))).flat().join("\n");
    const prompt = `Merge these findings into a short report, worst first.\n${findings}`;
    console.log(await orcr.ask({ ...reader, name: "merge", prompt }));
  },
  { killOnThrow: true },
);
