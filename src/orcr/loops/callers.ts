import { lineOf } from "../callers/bounds.js";
import type { Caller } from "../server/callers.js";
import type { Book } from "./book.js";
import { loopDataDir, pathOf, type RunRecord } from "./record.js";

/** A run as a caller of the server. It keeps the bounds of whoever made its loop. */
export function runCaller(book: Book, run: RunRecord): Caller {
  const { cwd, creator } = book.loop(run.loop);
  const path = pathOf(run);
  const inherited = creator && { above: lineOf(creator), bounds: creator.bounds };
  return {
    ...inherited,
    kind: "run",
    id: run.id,
    path,
    scope: path,
    cwd,
    loopDataDir: loopDataDir(book.home, run.name),
  };
}
