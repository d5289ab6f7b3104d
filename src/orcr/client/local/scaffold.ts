import { lstatSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { invalidRequest, messageOf, stateConflict } from "../../contract/errors.js";

export interface Scaffolded {
  dir: string;
  files: string[];
}

const PACKAGE = resolve(fileURLToPath(new URL("../../../..", import.meta.url)));
const LINK = "node_modules/orpc-agent";

const WORKFLOW = `// @ts-check
// Two agents look at a question side by side, and a third sums up.
//   npm start                              rehearses on the mock provider, at no cost
//   npm start -- --agent claude --trust    runs real agents, and tells them that this folder is trusted
import { parseArgs } from "node:util";
import { orcr } from "orpc-agent/orcr";

const { values } = parseArgs({ options: { agent: { type: "string", default: "mock" }, trust: { type: "boolean" } } });
const settings = { ...values, timeout: "10m" };
const question = "Should a small team keep all its code in one repository?";

const summary = await orcr.scope(
  "workflow_{rand}",
  async () => {
    const cases = await Promise.all(
      ["for", "against"].map((side) =>
        orcr.ask({ ...settings, name: side, prompt: \`\${question} Make the case \${side} in two sentences.\` }),
      ),
    );
    const prompt = \`Weigh these arguments, and give a verdict in one sentence.\\n\\n\${cases.join("\\n\\n")}\`;
    return orcr.ask({ ...settings, name: "judge", prompt });
  },
  { killOnThrow: true },
);

console.log(summary);
`;

function filesFor(dir: string): Record<string, string> {
  const manifest = {
    name:
      basename(dir)
        .toLowerCase()
        .replace(/[^a-z0-9]+/g, "-")
        .replace(/^-|-$/g, "") || "workflow",
    private: true,
    type: "module",
    scripts: { start: "node workflow.mjs" },
    // The running copy: the name on a registry may be someone else's.
    dependencies: { "orpc-agent": `file:${PACKAGE}` },
  };
  return { "package.json": `${JSON.stringify(manifest, null, 2)}\n`, "workflow.mjs": WORKFLOW };
}

/** Writes a project that is linked to this copy of the package, so that it needs no install. It replaces nothing. */
export function scaffold(folder: string): Scaffolded {
  const dir = resolve(folder);
  try {
    mkdirSync(dir, { recursive: true });
  } catch (error) {
    throw invalidRequest(`${dir} cannot be used as a folder: ${messageOf(error)}`);
  }
  const exists = (name: string) => lstatSync(join(dir, name), { throwIfNoEntry: false }) !== undefined;
  const files = filesFor(dir);
  const taken = [...Object.keys(files), LINK].filter(exists);
  if (taken.length > 0) {
    throw stateConflict("file_exists", `${dir} already has ${taken.join(" and ")}. Name a new folder.`, {
      files: taken,
    });
  }
  if (!exists(".gitignore")) files[".gitignore"] = "node_modules/\n";
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text, { flag: "wx" });
  mkdirSync(dirname(join(dir, LINK)), { recursive: true });
  symlinkSync(PACKAGE, join(dir, LINK));
  return { dir, files: Object.keys(files) };
}
