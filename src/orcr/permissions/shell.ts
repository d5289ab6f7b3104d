// Reads the common part of sh, bash and zsh, and gives up on the rest. Pure.

export interface Word {
  /** With quotes removed, and without the parts that are only known when it runs. */
  text: string;
  /** The shell will put something else here: a variable, a substitution, a glob or a brace list. */
  expands: boolean;
}

export interface SimpleCommand {
  /** Its words, after any assignments and keywords. */
  words: Word[];
  /** The targets of its redirections, and the bodies of its here-documents. */
  attached: Word[];
}

export interface Script {
  /** Every command, those in substitutions and subshells included. */
  commands: SimpleCommand[];
  /** It holds only words, joined by `;`, `&&`, `||`, `|` and line ends. */
  plain: boolean;
}

const MAX_NESTING = 32;
const KEYWORDS = new Set(["!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done"]);
const UNSUPPORTED = new Set(["case", "function", "coproc", "select", "foreach"]);

const BLANKS = /(?:[ \t]|\\\n)+/y;
const COMMENT = /#[^\n]*/y;
const SEPARATOR = /&&|\|\||[;|\n]/y;
const HERE_DOCUMENT = /\d*<<-?(?!<)[ \t]*(?:'\w+'|"\w+"|\w+)(?=[\s;|&)]|$)/y;
const REDIRECTION = /(?:&>>?|\d*(?:<<<|>>|>\||<>|[<>]&|<(?!<)|>))(?!\()[ \t]*/y;
const ASSIGNMENT = /[A-Za-z_]\w*\+?=/y;
const VARIABLE = /\$(?:[A-Za-z_]\w*|[\d@*#?$!-]|\{\w+(?::?[-+=?][\w ./:,=-]*)?\})/y;
const ORDINARY = /[^ \t\n;&|<>()'"\\$`]+/y;
const SINGLE_QUOTED = /'[^']*'/y;
const BACKQUOTED = /`[^`\\]*`/y;
const QUOTED_TEXT = /[^"\\$`]+/y;

class Unreadable extends Error {}

class Reader {
  #at = 0;
  #documents: { end: string; literal: boolean; stripsTabs: boolean; command: SimpleCommand }[] = [];

  constructor(
    private readonly source: string,
    private readonly script: Script,
  ) {}

  /** Reads commands up to the end, or up to the `)` that closes a nested list. */
  list(depth: number, nested: boolean): void {
    if (depth > MAX_NESTING) throw new Unreadable();
    if (depth > 0) this.script.plain = false;
    for (;;) {
      this.#command(depth);
      const separator = this.#take(SEPARATOR);
      if (separator === "\n") this.#readDocuments(depth);
      else if (separator) continue;
      else if (this.#skip("&")) this.script.plain = false;
      else if (nested ? this.#skip(")") : this.#at === this.source.length) return;
      else throw new Unreadable();
    }
  }

  #command(depth: number): void {
    const command: SimpleCommand = { words: [], attached: [] };
    this.script.commands.push(command);
    for (;;) {
      this.#take(BLANKS);
      const first = command.words.length === 0;
      if (this.#take(COMMENT) || this.#redirection(command, depth)) this.script.plain = false;
      else if (first && this.#skip("(")) this.list(depth + 1, true);
      else if (this.#skip("<(") || this.#skip(">(")) {
        this.list(depth + 1, true);
        command.words.push({ text: "", expands: true });
      } else if (first && this.#take(ASSIGNMENT)) {
        this.script.plain = false;
        command.attached.push(this.#word(depth) ?? { text: "", expands: false });
      } else {
        const word = this.#word(depth);
        if (!word) return;
        if (first && UNSUPPORTED.has(word.text)) throw new Unreadable();
        if (first && KEYWORDS.has(word.text)) this.script.plain = false;
        else command.words.push(word);
      }
    }
  }

  #redirection(command: SimpleCommand, depth: number): boolean {
    const document = this.#take(HERE_DOCUMENT);
    if (document) {
      const end = /(\w+)['"]?$/.exec(document)?.[1] ?? "";
      this.#documents.push({ end, literal: /['"]$/.test(document), stripsTabs: document.includes("<<-"), command });
      return true;
    }
    if (!this.#take(REDIRECTION)) return false;
    const target = this.#word(depth);
    if (!target) throw new Unreadable();
    command.attached.push(target);
    return true;
  }

  #readDocuments(depth: number): void {
    for (const { end, literal, stripsTabs, command } of this.#documents.splice(0)) {
      const start = this.#at;
      const last = new RegExp(`(?<=\\n)${stripsTabs ? "\\t*" : ""}${end}(?:\\n|$)`, "g");
      last.lastIndex = start;
      const found = last.exec(this.source);
      const text = this.source.slice(start, found?.index);
      if (!found || (!literal && /\$[({[]|`|\\\n/.test(text))) throw new Unreadable();
      // Inside a substitution, bash also ends a document at a line such as `EOF)`.
      if (depth > 0 && new RegExp(`^\\t*${end}`, "m").test(text)) throw new Unreadable();
      command.attached.push({ text, expands: !literal });
      this.#at = last.lastIndex;
    }
  }

  #word(depth: number): Word | undefined {
    const word = { text: "", expands: false };
    const start = this.#at;
    for (;;) {
      const ordinary = this.#take(ORDINARY);
      const quoted = ordinary ? undefined : this.#take(SINGLE_QUOTED);
      if (ordinary) word.expands ||= /[*?[{]/.test(ordinary);
      if (ordinary ?? quoted) word.text += ordinary ?? quoted?.slice(1, -1);
      else if (this.#skip('"')) this.#doubleQuoted(word, depth);
      else if (this.#skip("\\")) word.text += this.#escaped();
      else if (!this.#expansion(word, depth)) break;
    }
    // These are words in their own right.
    if (["[", "[[", "{", "{}"].includes(this.source.slice(start, this.#at))) word.expands = false;
    return this.#at > start ? word : undefined;
  }

  #doubleQuoted(word: Word, depth: number): void {
    while (!this.#skip('"')) {
      const text = this.#take(QUOTED_TEXT);
      if (text) word.text += text;
      else if (this.#skip("\\")) word.text += this.#escaped().replace(/^[^$`"\\]$/, "\\$&");
      else if (!this.#expansion(word, depth)) throw new Unreadable();
    }
  }

  #escaped(): string {
    const character = this.source[this.#at++];
    if (character === undefined) throw new Unreadable();
    return character === "\n" ? "" : character;
  }

  #expansion(word: Word, depth: number): boolean {
    const backquoted = this.#take(BACKQUOTED);
    if (backquoted) new Reader(backquoted.slice(1, -1), this.script).list(depth + 1, false);
    else if (this.source.startsWith("$((", this.#at)) throw new Unreadable();
    else if (this.#skip("$(")) this.list(depth + 1, true);
    else if (!this.#take(VARIABLE)) return false;
    word.expands = true;
    this.script.plain = false;
    return true;
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const [text] = pattern.exec(this.source) ?? [];
    this.#at += text?.length ?? 0;
    return text;
  }

  #skip(text: string): boolean {
    const found = this.source.startsWith(text, this.#at);
    if (found) this.#at += text.length;
    return found;
  }
}

/** The commands that a line would run, or `undefined` if it cannot be read with certainty. */
export function parseShell(source: string): Script | undefined {
  // Shells differ on what they make of control characters.
  if (/[^\P{Cc}\t\n]/u.test(source)) return undefined;
  const script: Script = { commands: [], plain: true };
  try {
    new Reader(source, script).list(0, false);
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
  return { ...script, commands: script.commands.filter(({ words, attached }) => words.length + attached.length > 0) };
}

/** The words of a rule's `command`, if it is one simple command with nothing to expand. */
export function literalWords(source: string): string[] | undefined {
  const script = parseShell(source);
  const [command, ...more] = script?.plain ? script.commands : [];
  if (!command || more.length > 0 || command.words.some(({ expands }) => expands)) return undefined;
  return command.words.map(({ text }) => text);
}
