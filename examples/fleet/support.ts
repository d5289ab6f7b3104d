// What the examples share: the --agent flag, and a small project with a bug in it.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";

const options = { agent: { type: "string", default: "mock" }, keep: { type: "boolean" } } as const;
export const { agent, keep } = parseArgs({ options }).values;

/** Lines that script the mock provider. A real one gets none of them. */
export const rehearse = (...steps: string[]) => (agent === "mock" ? `\n${steps.join("\n")}` : "");

const FILES = {
  "price.mjs": "export const total = (items) => items.reduce((sum, item) => sum + item.price, 0);\n",
  "check.mjs": `import assert from "node:assert";
import { total } from "./price.mjs";
assert.equal(total([{ price: 3, quantity: 2 }, { price: 4, quantity: 1 }]), 10);
`,
};

/** Where agents work: a scratch folder, removed at exit. It is this script's own, so they may trust it. */
export function sampleProject() {
  const cwd = mkdtempSync(join(tmpdir(), "orcr-example-"));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(cwd, name), text);
  process.on("exit", () => rmSync(cwd, { recursive: true, force: true }));
  return { files: Object.keys(FILES), workplace: { agent, cwd, trust: true, timeout: "10m" } };
}
