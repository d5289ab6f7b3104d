// A built file that imports a devDependency gets the parts that it uses put inside it, with their licences.
// That keeps large packages, of which little is used, out of everyone's install.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./run.mjs";

const manifestIn = (folder) => JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
const { dependencies, devDependencies, peerDependencies } = manifestIn(".");
const IMPORTED_PACKAGE = /^(?:import|export)\b[^;"]*"((?:@[^/"]+\/)?[^/"]+)/gm;
const options = { absWorkingDir: root, bundle: true, format: "esm", platform: "node", target: "node20" };

const needsLibraries = (file) =>
  [...readFileSync(file, "utf8").matchAll(IMPORTED_PACKAGE)].some(
    ([, name]) => name in devDependencies && !(name in peerDependencies),
  );

function notice(folder) {
  const { name, version, license, author } = manifestIn(folder);
  const file = readdirSync(join(root, folder)).find((entry) => /^licen[sc]e/i.test(entry));
  const terms = file
    ? readFileSync(join(root, folder, file), "utf8")
    : `Copyright (c) ${author}. The terms are those of this package's own LICENSE file.\n`;
  return `/*! ${name} ${version} (${license})\n\n${terms}*/\n`;
}

async function putLibrariesIn(file) {
  const onlyLibraries = (bundler) =>
    bundler.onResolve({ filter: /^\./ }, ({ path, importer, resolveDir }) => {
      if (importer === file) return { path, external: true };
      // The terminal library does not say that its unused parts, a Markdown parser among them, can be left out.
      return path.endsWith("/markdown.js") ? { path: join(resolveDir, path), sideEffects: false } : undefined;
    });
  const { metafile, outputFiles } = await build({
    ...options,
    entryPoints: [file],
    external: [...Object.keys(dependencies), "@orpc/server"],
    // For CommonJS libraries that load Node's own modules.
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
    metafile: true,
    write: false,
    plugins: [{ name: "only-libraries", setup: onlyLibraries }],
  });
  const inputs = Object.keys(Object.values(metafile.outputs)[0].inputs);
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const code = outputFiles[0].text;
  // Where nothing needs it, it would only trouble a bundler that an application runs over this package.
  const text = code.includes("__require(") ? code : code.slice(code.indexOf("\n") + 1);
  writeFileSync(file, [...folders].map(notice).join("") + text);
}

const built = readdirSync(join(root, "dist"), { recursive: true }).filter((name) => name.endsWith(".js"));
await Promise.all(
  built
    .map((name) => join(root, "dist", name))
    .filter(needsLibraries)
    .map(putLibrariesIn),
);

// Everything imports the core, and Node loads one file much faster than sixty.
const core = join(root, "dist/core/index.js");
await build({ ...options, entryPoints: [core], outfile: core, allowOverwrite: true, packages: "external" });
