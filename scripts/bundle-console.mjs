// Bundles the console's page, and orcr's screens for it, each into one module of two strings.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./run.mjs";

async function bundle(folder, module) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [`${folder}/main.tsx`, `${folder}/styles/index.css`],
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
    (name) =>
      `/*! The page includes ${name}.\n${readFileSync(join(root, "node_modules", name, "LICENSE"), "utf8")}*/\n`,
  );
  writeFileSync(
    join(root, module),
    `${licences.join("")}export const script = ${output(".js")};\nexport const styles = ${output(".css")};\n`,
  );
}

await bundle("src/console/page", "dist/console/assets.js");
await bundle("src/orcr/apps/console", "dist/orcr/server/console-assets.js");
