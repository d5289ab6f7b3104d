import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { root } from "./support/docs.js";

test("the built files import just the packages that an install brings", async () => {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ["dist/**/*.js"],
    outdir: "unwritten",
    write: false,
    bundle: true,
    external: ["*"],
    format: "esm",
    platform: "node",
    metafile: true,
  });
  const imported = Object.values(metafile.outputs)
    .flatMap(({ imports }) => imports.map(({ path }) => path))
    .filter((path) => !path.startsWith(".") && !isBuiltin(path))
    .map((path) => /^(@[^/]+\/)?[^/]+/.exec(path)[0]);
  const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  expect(imported.filter((name) => !(name in dependencies || name in peerDependencies))).toEqual([]);
  // The declarations import this one, which holds only types.
  expect(Object.keys(dependencies).filter((name) => !imported.includes(name))).toEqual(["@standard-schema/spec"]);
});
