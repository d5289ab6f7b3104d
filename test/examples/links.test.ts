import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { root } from "../support/docs.js";

const pagesIn = (folder: string) =>
  readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name));

const PAGES = ["README.md", "CHANGELOG.md", ...pagesIn("docs"), ...pagesIn("skill")];

const proseOf = (page: string) => readFileSync(join(root, page), "utf8").replace(/^ *```[\s\S]*?^ *```$/gm, "");

/** The anchors that GitHub gives a page's headings. A repeated heading gets `-1`, `-2` and so on. */
function anchorsOf(page: string): string[] {
  const slugs = [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/\]\(.*?\)|[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
}

/** A page's relative links, each with the file that it leads to. */
function linksOf(page: string) {
  const prose = proseOf(page).replace(/(`+).*?\1/g, "");
  return [...prose.matchAll(/\]\((?![a-z]+:)([^)#]*)(?:#([^)]*))?\)/g)].map(([written, path, anchor]) => ({
    written: `${page}: ${written.slice(2, -1)}`,
    file: path ? relative(root, join(root, dirname(page), path)) : page,
    anchor,
  }));
}

test("every relative link leads to a file, and to a heading if it names one", () => {
  const links = PAGES.flatMap(linksOf);
  expect(links.filter(({ anchor }) => anchor).length).toBeGreaterThan(50);
  const broken = links.filter(
    ({ file, anchor }) => !existsSync(join(root, file)) || (anchor && !anchorsOf(file).includes(anchor)),
  );
  expect(broken.map(({ written }) => written)).toEqual([]);
});

test("the index leads to every page", () => {
  const listed = ["docs/README.md", ...linksOf("docs/README.md").map(({ file }) => file)];
  expect(pagesIn("docs").filter((page) => !listed.includes(page))).toEqual([]);
});
