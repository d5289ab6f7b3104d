// The one place that reads a command line. unbash parses it, and this flattens the tree into the commands it runs.
import { type AndOr, type Command, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";
import { type Moved, Moves } from "./shell-moves.js";
import { isLiteralDocument, type PartVisitor, type ShellWord, wordOf } from "./shell-words.js";

export interface SimpleCommand extends Moved {
  /** Its words, after any assignments. It may have none. */
  words: ShellWord[];
  /** The files that it is given as input, and its here-documents. A word outside any command is here too. */
  attached: ShellWord[];
  /** The files that its redirections write. */
  outputs: ShellWord[];
  /** Set where it surely runs right after the command before it: once that has succeeded, or on its output. */
  joinedBy?: "&&" | "|" | undefined;
}

export interface Script {
  /** Every command in order, those in substitutions, loops and functions included. */
  commands: SimpleCommand[];
  /** Each variable that it sets, with the value as it is written. */
  assignments: { name: string; value: string }[];
  /** False if a shell might read it otherwise, or find more in it. */
  certain: boolean;
  /**
   * It is certain, and holds only commands joined by `;`, `&&`, `||`, `|` and line ends, with no variable, no
   * substitution but a quoted here-document, and no redirection to or from a file.
   */
  plain: boolean;
}

/** The parser takes more than linear time over these, so a line may have only so many. */
const COSTLY = /[$<>]\(|<</g;
const MAX_COSTLY = 1000;
const MAX_DEPTH = 200;
/** Shells differ on control characters, and the parser misses a `$` whose name is on the next line. */
const MISREAD = /[^\P{Cc}\t\n]|\$\\\n/u;
/** Each gives a command a new name, or evaluates a variable's text as code. */
const OPAQUE_NODES = new Set(["Function", "Coproc", "ArithmeticCommandExpansion"]);
const SEQUENCES = new Set(["Script", "CompoundList", "BraceGroup"]);
const LOOPS = new Set(["For", "While", "Select", "ArithmeticFor"]);

const simple = (fields: Partial<SimpleCommand>): SimpleCommand => ({ words: [], attached: [], outputs: [], ...fields });

class Flattener {
  readonly script: Script = { commands: [], assignments: [], certain: true, plain: true };
  readonly #moves = new Moves();
  #depth = 0;

  visit(node: SyntaxNode, joinedBy?: SimpleCommand["joinedBy"]): void {
    if (this.#depth >= MAX_DEPTH || OPAQUE_NODES.has(node.type)) this.script.certain = false;
    if (this.#depth >= MAX_DEPTH) return;
    this.#depth++;
    this.#visit(node, joinedBy);
    this.#depth--;
  }

  #visit(node: SyntaxNode, joinedBy: SimpleCommand["joinedBy"]): void {
    const { script } = this;
    if (node.type === "Command") this.#command(node, joinedBy);
    else if (node.type === "AndOr") this.#chain(node);
    else if (node.type === "Pipeline") {
      if (node.prefixes.length > 0) script.plain = false;
      const end = this.#moves.branch();
      for (const [index, child] of node.commands.entries()) {
        this.visit(child, index > 0 ? "|" : joinedBy);
        end();
      }
    } else if (node.type === "Word") script.commands.push(simple({ attached: [wordOf(node, this.#visitPart)] }));
    else if (node.type === "Redirect" || node.type === "HereDoc" || node.type === "HereString") {
      script.commands.push(this.#redirect(node, simple({})));
    } else {
      if (node.type === "Script" && node.errors?.length) script.certain = false;
      if (node.type === "Statement" ? node.background : node.type !== "Script") script.plain = false;
      const isSequence = node.type === "Statement" ? !node.background : SEQUENCES.has(node.type);
      if (isSequence) forEachChild(node, (child) => this.visit(child));
      else this.#branches(node);
    }
  }

  #chain({ commands, operators }: AndOr): void {
    const { script } = this;
    let isSure = true;
    let end: (() => boolean) | undefined;
    for (const [index, child] of commands.entries()) {
      isSure &&= operators[index - 1] !== "||";
      if (!isSure) end?.();
      else if (commands[index - 1]?.type === "Command") this.#moves.require(script.commands.at(-1)?.words);
      this.visit(child, isSure && index > 0 && script.plain ? "&&" : undefined);
      end ??= this.#moves.branch();
    }
    end?.();
  }

  #branches(node: SyntaxNode): void {
    const { commands } = this.script;
    const [first, end] = [commands.length, this.#moves.branch()];
    const { after } = this.#moves.pass([]);
    forEachChild(node, (child) => {
      this.visit(child);
      end();
    });
    // A loop's next round starts where this one ended.
    if (after && LOOPS.has(node.type) && end()) for (const command of commands.slice(first)) command.after = undefined;
  }

  #command({ name, prefix, suffix }: Command, joinedBy: SimpleCommand["joinedBy"]): void {
    const command = simple({ joinedBy });
    for (const part of [...prefix, ...(name ? [name] : []), ...suffix]) {
      if (part.type === "Word") command.words.push(wordOf(part, this.#visitPart));
      else if (part.type === "Assignment") {
        this.script.assignments.push({ name: part.name ?? "", value: part.text.replace(/^\w+=/, "") });
        this.#visitPart(part);
      } else this.#redirect(part, command);
    }
    this.script.commands.push(Object.assign(command, this.#moves.pass(command.words)));
  }

  #redirect(node: Redirection, command: SimpleCommand): SimpleCommand {
    if (node.descriptor?.type === "FileDescriptorVariable") this.script.plain = false;
    if (node.type === "HereDoc") {
      if (!node.closing) this.script.certain = false;
      const expands = !isLiteralDocument(node);
      if (expands) this.#visitPart(node.body);
      command.attached.push({ text: node.body.text, expands });
      return command;
    }
    const target = node.target ? wordOf(node.target, this.#visitPart) : { text: "", expands: true };
    const isDescriptor = node.operator.endsWith("&") && /^[\d-]$/.test(target.text);
    if (!target.expands && (isDescriptor || target.text === "/dev/null")) return command;
    if (node.type === "Redirect") this.script.plain = false;
    (node.operator.includes(">") ? command.outputs : command.attached).push(target);
    return command;
  }

  readonly #visitPart: PartVisitor = (node, isKnown = false) => {
    this.script.plain &&= isKnown;
    this.visit(node);
  };
}

export function parseShell(source: string): Script {
  const isTooCostly = (source.match(COSTLY)?.length ?? 0) > MAX_COSTLY;
  if (isTooCostly) return { commands: [], assignments: [], certain: false, plain: false };
  const flattener = new Flattener();
  flattener.visit(parse(source));
  const { commands, assignments, plain } = flattener.script;
  const certain = flattener.script.certain && !MISREAD.test(source);
  return { commands, assignments, certain, plain: plain && certain };
}

/** The words of a rule's `command`, if it is one simple command with nothing to expand. */
export function literalWords(source: string): string[] | undefined {
  const { commands, plain } = parseShell(source);
  const [command, ...more] = plain ? commands : [];
  if (!command?.words.length || command.attached.length + more.length > 0) return undefined;
  return command.words.some(({ expands }) => expands) ? undefined : command.words.map(({ text }) => text);
}
