import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root } from "./support/docs.js";

const source = readdirSync(join(root, "src"), { recursive: true, withFileTypes: true });

test("no two types share a name", () => {
  const declarations = source
    .filter(({ name }) => /\.[cm]?tsx?$/.test(name))
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8"))
    .flatMap((text) => [...new Set(text.match(/(?<=^(export )?(interface|type|class) )\w+/gm))]);
  expect(declarations.length).toBeGreaterThan(500);
  expect(declarations.filter((name, at) => declarations.indexOf(name) !== at)).toEqual([]);
});

test("the architecture page names every folder of the source", () => {
  const page = readFileSync(join(root, "docs/architecture.md"), "utf8");
  const unnamed = source.filter((entry) => entry.isDirectory() && !new RegExp(`[\`/]${entry.name}/`).test(page));
  expect(unnamed.map(({ parentPath, name }) => join(parentPath, name))).toEqual([]);
});
