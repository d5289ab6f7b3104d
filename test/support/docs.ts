import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** The fenced code blocks of one language in a page, such as `docs/concepts.md`. */
export function codeBlocks(page, language = "ts") {
  const fenced = new RegExp(`^\`\`\`${language}\\n([\\s\\S]*?)^\`\`\`$`, "gm");
  return [...readFileSync(join(root, page), "utf8").matchAll(fenced)].map((match) => match[1]);
}

/**
 * Runs TypeScript as a program of its own and gives what it printed. With `typecheck` it must also compile strictly.
 * The file sits in a scratch folder under `within`, so that it can import this package by name and what is installed there.
 */
export async function runExample(
  code,
  { typecheck = true, within = root, env = process.env, node = process.execPath } = {},
) {
  mkdirSync(join(within, ".scratch"), { recursive: true });
  const cwd = mkdtempSync(join(within, ".scratch", "example-"));
  const run = (command, args) =>
    promisify(execFile)(command, args, { cwd, env }).catch((error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    });
  try {
    writeFileSync(join(cwd, "example.ts"), code);
    const flags = "--ignoreConfig --noEmit --strict --skipLibCheck --target es2023 --module nodenext --types node";
    if (typecheck) await run(join(root, "node_modules/.bin/tsc"), [...flags.split(" "), "example.ts"]);
    return (await run(node, ["--import", "tsx", "example.ts"])).stdout;
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
