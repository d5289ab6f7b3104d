// Bundles the console's page into one module of two strings, which src/console/assets.d.ts declares.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./run.mjs";

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: ["src/console/page/main.tsx", "src/console/page/styles/index.css"],
  outdir: "unwritten",
  write: false,
  metafile: true,
  bundle: true,
  minify: true,
  format: "esm",
});
const output = (extension) => JSON.stringify(outputFiles.find(({ path }) => path.endsWith(extension)).text);
const included = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
const libraries = new Set(included.flatMap((file) => /node_modules\/((@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? []));
const licences = [...libraries].map(
  (name) => `/*! The page includes ${name}.\n${readFileSync(join(root, "node_modules", name, "LICENSE"), "utf8")}*/\n`,
);
writeFileSync(
  join(root, "dist/console/assets.js"),
  `${licences.join("")}export const script = ${output(".js")};\nexport const styles = ${output(".css")};\n`,
);
