// Writes what a command needs to know at start-up, and could otherwise learn only by loading everything.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./run.mjs";

const built = (path) => join(root, "dist", path);
const write = (path, name, value) => writeFileSync(built(path), `export const ${name} = ${JSON.stringify(value)};\n`);

const { methodSpecs } = await import(built("orcr/contract/index.js"));
const traits = methodSpecs.map(([method, { description, input, output, event, ...rest }]) => [method, rest]);
write("orcr/contract/traits.js", "TRAITS", Object.fromEntries(traits));

const commands = [];
for (const file of readdirSync(built("orcr/apps/cli/commands")).filter((name) => name.endsWith(".js"))) {
  for (const [exported, { name, summary }] of Object.entries(await import(built(`orcr/apps/cli/commands/${file}`)))) {
    if (summary) commands.push([name, { summary, file, exported }]);
  }
}
write("orcr/apps/cli/catalogue.js", "CATALOGUE", Object.fromEntries(commands.sort()));

write("orcr/apps/mcp/openings.js", "OPENINGS", (await import("./record-mcp-openings.mjs")).openings);
