// A program's own search tool runs outside the sandbox, and reads every file under its folder.
import type { ToolCall } from "../contract/tool-call.js";
import type { AgentBounds } from "./bounds.js";
import { compileRule, type Rules } from "./rules.js";
import { search } from "./sandbox/walk.js";

const MAX_FOLDERS = 50_000;

/** A file that a search would read, and the name of the rule that keeps it from being read. */
export interface SweptFile {
  path: string;
  by: string;
}

export function sweptFile(call: ToolCall, folder: string, bounds: AgentBounds, { deny }: Rules): SweptFile | undefined {
  const hidden = bounds.mode === "bypass" ? [] : (bounds.sandbox?.hide ?? []);
  const rules = [
    ...deny.filter(({ tool, path }) => tool === "read" && path !== undefined),
    ...hidden.map((path) => compileRule({ tool: "read", path }, "sandbox.hide", [bounds.cwd], true)),
  ];
  if (rules.length === 0) return undefined;
  const ruleFor = (path: string) => rules.find(({ files }) => files?.has(path));
  const endings = call.searches?.endings ?? [""];
  const key = JSON.stringify([folder, endings, rules.map(({ files }) => [files?.roots, files?.glob])]);
  // A denied folder is entered where only some endings are searched, since it may hold none of them.
  const matches = (path: string) => endings.some((ending) => path.endsWith(ending)) && ruleFor(path) !== undefined;
  const [path] = search(key, () => ({ root: folder, matches, maxFolders: MAX_FOLDERS }));
  const by = path && ruleFor(path)?.name;
  return path && by ? { path, by } : undefined;
}
