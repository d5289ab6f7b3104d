// Which ignored files a check must do without. They never land, so the branch would fail a check that needs them.

import { basename, dirname, join } from "node:path";
import { entriesIn, entryAt } from "../../permissions/sandbox/disk.js";
import { isPlaceholder } from "../../permissions/sandbox/placeholders.js";
import type { Worktree } from "../agents/record.js";
import { madePaths } from "./made.js";
import { bare, foldersAbove, isBelow } from "./paths.js";
import type { PathStatus } from "./status.js";

/** Without its `.gitignore`, the rest of a folder would look like a check's litter. */
const TOOLS_FILE = /^\.gitignore$|^\.pnp\.|^\.\w+cache$|\.(tsbuildinfo|pyc|class|o|a|so|dylib|node)$/;
const TOOLS_FOLDER = /^(\.(?!github$).+|node_modules|__pycache__|.+\.egg-info)$/;
const TOOLS_MARKS = ["CACHEDIR.TAG", "pyvenv.cfg"];
/** Anywhere but beside a manifest, such a name is as likely to be source that a loose pattern has caught. */
const OUTPUT_FOLDER = /^(dist|_?build|out|target|bin|obj|coverage|vendor|deps|Pods)$/;
const MANIFEST =
  /^((package|deno|composer)\.json|(Cargo|pyproject)\.toml|setup\.py|go\.mod|pom\.xml|build\.(gradle(\.kts)?|sbt)|Makefile|CMakeLists\.txt|meson\.build|Gemfile|Podfile|mix\.exs|pubspec\.yaml|.+\.[cf]sproj)$/;

function isToolsFolder(path: string): boolean {
  const name = basename(path);
  if (TOOLS_FOLDER.test(name) || TOOLS_MARKS.some((mark) => entryAt(join(path, mark)))) return true;
  return OUTPUT_FOLDER.test(name) && entriesIn(dirname(path)).some((entry) => MANIFEST.test(entry.name));
}

/** Dependencies, caches and build output, which any checkout can make again, and what the sandbox guards a name with. */
function isTools(folder: string, path: string): boolean {
  const full = join(folder, bare(path));
  if (foldersAbove(bare(path)).some((above) => isToolsFolder(join(folder, above)))) return true;
  if (path.endsWith("/")) return isToolsFolder(full) || entriesIn(full).length === 0;
  return TOOLS_FILE.test(basename(path)) || basename(path) === "node_modules" || isPlaceholder(full);
}

/** The ignored entries that were neither copied in, nor set up, nor made by a tool. */
export function handMade(worktree: Worktree, entries: PathStatus[]): string[] {
  const ignored = entries.flatMap(({ kind, path }) => (kind === "ignored" ? path : []));
  if (ignored.length === 0) return [];
  const made = new Set(madePaths(worktree).map(bare));
  // A change to `.gitignore` can have git name the folder around a file that it named before, or the reverse.
  const around = new Set([...made].flatMap(foldersAbove));
  const isGiven = (path: string) => made.has(path) || around.has(path) || isBelow(path, made);
  return ignored.filter((path) => !isGiven(bare(path)) && !isTools(worktree.folder, path));
}
