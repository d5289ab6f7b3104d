// Puts the terminal library into the one file that names it, with the licences of all that goes in.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./run.mjs";

const outfile = join(root, "dist/orcr/top/toolkit.js");
const { metafile, outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: [join(root, "src/orcr/top/toolkit.ts")],
  outfile,
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  metafile: true,
  write: false,
  plugins: [
    {
      // The library does not say that its unused parts, a Markdown parser among them, can be left out.
      name: "only-what-is-used",
      setup(bundler) {
        bundler.onResolve({ filter: /markdown\.js$/ }, ({ path, resolveDir }) => ({
          path: join(resolveDir, path),
          sideEffects: false,
        }));
      },
    },
  ],
});

function notice(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
  const file = readdirSync(join(root, folder)).find((entry) => /^licen[sc]e/i.test(entry));
  const terms = file
    ? readFileSync(join(root, folder, file), "utf8")
    : `Copyright (c) ${author}. The terms are those of this package's own LICENSE file.\n`;
  return `/*! ${name} ${version} (${license})\n\n${terms}*/\n`;
}

const inputs = Object.keys(Object.values(metafile.outputs)[0].inputs);
const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
writeFileSync(outfile, [...folders].map(notice).join("") + outputFiles[0].text);
