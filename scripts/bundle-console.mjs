// Bundles the console's page into one module of two strings, which src/console/assets.d.ts declares.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./run.mjs";

const BUNDLED_LIBRARIES = ["preact", "diff"];

const { outputFiles } = await build({
  absWorkingDir: join(root, "src/console/page"),
  entryPoints: ["main.tsx", "styles/index.css"],
  outdir: "unwritten",
  write: false,
  bundle: true,
  minify: true,
  format: "esm",
});
const output = (extension) => JSON.stringify(outputFiles.find(({ path }) => path.endsWith(extension)).text);
const licences = BUNDLED_LIBRARIES.map(
  (name) => `/*! The page includes ${name}.\n${readFileSync(join(root, "node_modules", name, "LICENSE"), "utf8")}*/\n`,
);
writeFileSync(
  join(root, "dist/console/assets.js"),
  `${licences.join("")}export const script = ${output(".js")};\nexport const styles = ${output(".css")};\n`,
);
