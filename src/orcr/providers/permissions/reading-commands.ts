import { isAbsolute } from "node:path";

const FIND_TESTS = /^-(i?name|i?path|type|maxdepth|mindepth|size|mtime|mmin|empty|not|o|a|print0?|prune)$/;
const GIT_READS = /^(status|diff|log|show|blame|ls-files|rev-parse)$/;
const GIT_OPTIONS = /^(-[0-9a-zU]+|--|--(stat|oneline|short|cached|staged|name-only|name-status|porcelain|graph))$/;
const SEARCH_OPTIONS = /^(-[0-9ABCEFHIcghilnoqrstvwx]+|--|--(files|count|hidden|(include|exclude|glob|type)=.*))$/;
const SHORT_OPTIONS = /^-[0-9AFRSacdhlnrtw]+$/;

/** Programs that only read, each with the options that keep it so. */
const READERS = new Map([
  ...["ls", "cat", "head", "tail", "wc", "pwd", "echo"].map((name) => [name, SHORT_OPTIONS] as const),
  ["grep", SEARCH_OPTIONS],
  ["rg", SEARCH_OPTIONS],
  ["find", FIND_TESTS],
  ["git", GIT_OPTIONS],
]);

/** A word in which a shell expands nothing, or a mark that joins commands. */
const TOKEN = / *(?:(&&|\||;)|(?:([\w./:,@%+-][\w./:,@%+=-]*)|'([^'\n\\]*)'|"([^"\n\\$`!]*)")(?=[ &|;]|$)) */gy;

function commandsOf(line: string): string[][] | undefined {
  const commands: string[][] = [[]];
  let read = 0;
  for (const [token, joiner, bare, single, double] of line.matchAll(TOKEN)) {
    read += token.length;
    if (joiner) commands.push([]);
    else commands.at(-1)?.push(bare ?? single ?? double ?? "");
  }
  return read === line.length ? commands : undefined;
}

/**
 * Every path that a command line might read, if it plainly does nothing but read. Whatever is not on the short lists
 * above gives `undefined`.
 */
export function pathsReadBy(line: string, cwd: string): string[] | undefined {
  const commands = commandsOf(line.trim());
  if (!commands) return undefined;
  const paths = [cwd];
  for (const [program = "", ...words] of commands) {
    const options = READERS.get(program);
    if (!options || (program === "git" && !GIT_READS.test(words[0] ?? ""))) return undefined;
    if (words.some((word) => word.startsWith("-") && !options.test(word))) return undefined;
    // Not `resolve`: `link/..` must be followed as the system would follow it.
    paths.push(...words.map((word) => (isAbsolute(word) ? word : `${cwd}/${word}`)));
  }
  return paths;
}
