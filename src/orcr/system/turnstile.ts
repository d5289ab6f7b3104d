/** Lets the work under each key take turns, in the order in which it came. */
export class Turnstile {
  readonly #last = new Map<string, Promise<unknown>>();

  run<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#last.get(key) ?? Promise.resolve()).then(work);
    const done: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.#last.get(key) === done && this.#last.delete(key));
    this.#last.set(key, done);
    return result;
  }
}
