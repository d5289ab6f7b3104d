import { hash, randomBytes } from "node:crypto";

export const newSecret = () => randomBytes(24).toString("base64url");

/** Secrets that stand for a holder, for a time. They are looked up by hash, so that the time taken gives nothing away. */
export class Passes<Holder> {
  readonly #passes = new Map<string, { holder: Holder; expiresAt: number }>();

  constructor(private readonly lifetimeMs: number) {}

  issue(holder: Holder) {
    const secret = newSecret();
    const key = hash("sha256", secret);
    const expiresAt = Date.now() + this.lifetimeMs;
    this.#passes.set(key, { holder, expiresAt });
    setTimeout(() => this.#passes.delete(key), this.lifetimeMs).unref();
    return { secret, expiresAt };
  }

  find(secret: string) {
    const pass = this.#passes.get(hash("sha256", secret));
    return pass && Date.now() < pass.expiresAt ? pass : undefined;
  }

  spend(secret: string): Holder | undefined {
    const pass = this.find(secret);
    this.#passes.delete(hash("sha256", secret));
    return pass?.holder;
  }

  /** Voids them all, and gives who held them. */
  clear(): Holder[] {
    const holders = [...this.#passes.values()].map(({ holder }) => holder);
    this.#passes.clear();
    return holders;
  }
}
