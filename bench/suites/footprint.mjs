// What the package costs before it does anything: its imports, and its place on disk.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { root } from "../../scripts/run.mjs";
import { report, reportRatio } from "../measure.mjs";

const readJson = (file) => JSON.parse(readFileSync(join(root, file), "utf8"));

/** Processor time, the least of a few fresh processes. What `given` names is loaded first, and not counted. */
function importMs(specifier, given = []) {
  const program = `for (const name of ${JSON.stringify(given)}) await import(name);
    const before = process.cpuUsage();
    await import("${specifier}");
    const { user, system } = process.cpuUsage(before);
    console.log((user + system) / 1000);`;
  const once = () => Number(execFileSync(process.execPath, ["--input-type=module", "-e", program], { cwd: root }));
  return Math.min(...Array.from({ length: 5 }, once));
}

/** The optional peers that an entry point's users have loaded anyway. */
const PEERS = { "./ai-sdk": ["ai"], "./opentelemetry": ["@opentelemetry/api"] };
const orpc = importMs("@orpc/server");
for (const entry of Object.keys(readJson("package.json").exports).filter((entry) => !entry.endsWith(".json"))) {
  const name = join("orpc-agent", entry);
  reportRatio(`import ${name}, against @orpc/server alone`, importMs(name, PEERS[entry]), orpc);
}

const megabytesIn = (folder) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((name) => !name.split(sep).includes("node_modules"))
    .map((name) => statSync(join(root, folder, name)))
    .reduce((total, file) => total + (file.isFile() ? file.size : 0), 0) / 1e6;

const installed = Object.entries(readJson("package-lock.json").packages)
  .filter(([folder, { dev, devOptional, optional }]) => folder && !dev && !devOptional && !optional)
  .map(([folder]) => ({ name: folder.replace("node_modules/", ""), size: megabytesIn(folder) }))
  .sort((a, b) => b.size - a.size);
const largest = installed.slice(0, 3).map(({ name, size }) => `${name} ${size.toFixed(1)}`);
report("the package's own built files", megabytesIn("dist"), { unit: "MB" });
report(
  `its ${installed.length} dependencies in a production install, less @orpc/server`,
  installed.reduce((total, { size }) => total + size, 0),
  { unit: "MB", note: largest.join(", ") },
);
