// A writer with an independent reviewer: each draft goes to a new agent, which never sees the writer's reasoning.
//   npx tsx examples/fleet/writer-reviewer.ts [--agent claude]
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { orcr } from "orpc-agent/orcr";
import { z } from "zod";
import { rehearse, sampleProject } from "./support.js";

const MAX_DRAFTS = 3;
const TASK = "README.md should say in a few lines what price.mjs does, and what it leaves out.";

const { workplace } = sampleProject();
const schema = z.object({ approved: z.boolean(), reason: z.string() });

function review(draft: number) {
  const verdict = { approved: draft > 1, reason: draft > 1 ? "It is accurate." : "It does not mention quantities." };
  const prompt = `${TASK} Does it?${rehearse(`@say ${JSON.stringify(verdict)}`)}`;
  return orcr.ask({ ...workplace, name: `reviewer_${draft}`, permissions: "read-only", prompt, schema });
}

await orcr.scope(
  "write_{rand}",
  async () => {
    const prompt = `${TASK} Write it.${rehearse("@write README.md total() adds up prices.")}`;
    const writer = await orcr.agent.run({ ...workplace, name: "writer", prompt });
    for (let draft = 1; ; draft++) {
      await writer.answer();
      const { approved, reason } = await review(draft);
      console.log(`Draft ${draft} is ${approved ? "approved" : "rejected"}: ${reason}`);
      if (approved) break;
      if (draft === MAX_DRAFTS) throw new Error(`No draft was approved in ${MAX_DRAFTS} tries.`);
      const revision = rehearse("@write README.md total() adds up prices, and ignores quantities.");
      await writer.send(`A reviewer objects: ${reason} Revise README.md.${revision}`);
    }
    await writer.kill({ done: true });
    console.log(readFileSync(join(workplace.cwd, "README.md"), "utf8"));
  },
  { killOnThrow: true },
);
