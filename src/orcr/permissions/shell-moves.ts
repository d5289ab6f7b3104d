// Which `cd` a command surely comes after. Where the shell may have taken another path, there is none.
import type { ShellWord } from "./shell-words.js";

export interface Move extends Moved {
  /** Those of the command that last may have changed the shell's folder. */
  words: ShellWord[];
}

export interface Moved {
  after?: Move | undefined;
  /** It runs only if that move has succeeded. */
  afterSuccess?: boolean;
}

const MOVERS = /^(cd|pushd|popd|eval|source|\.|builtin|command|trap)$/;

/** Follows a walk through a script, in the order of its text. */
export class Moves {
  #last: Move | undefined;
  #succeeded = false;
  #count = 0;

  /** Notes a command, and says what it comes after. */
  pass(words: ShellWord[]): Moved {
    const moved = { after: this.#last, afterSuccess: this.#succeeded };
    const [head] = words;
    if (!head || !(head.expands || MOVERS.test(head.text))) return moved;
    this.#last = { words, ...moved };
    this.#succeeded = false;
    this.#count++;
    return moved;
  }

  /** What follows runs only if the command with these words has succeeded. */
  require(words: ShellWord[] | undefined): void {
    this.#succeeded ||= words !== undefined && this.#last?.words === words;
  }

  /** Starts a part that may not run, or not in this shell. Call the result where it ends: it says whether that moved. */
  branch(): () => boolean {
    const [count, succeeded] = [this.#count, this.#succeeded];
    return () => {
      const hasMoved = this.#count !== count;
      if (hasMoved) this.#last = undefined;
      this.#succeeded = succeeded && !hasMoved;
      return hasMoved;
    };
  }
}
