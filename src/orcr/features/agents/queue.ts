// Who waits for a slot, who holds one, and who goes next. No I/O.

/** `max`, and a cap for any provider by name. */
export type Caps = { max: number } & Record<string, number>;

export interface QueueEntry {
  uuid: string;
  provider: string;
  order: number;
}

export const capOf = (caps: Caps, provider: string) => caps[provider] ?? caps.max;

export class Queue {
  /** The provider of each agent that holds a slot. */
  readonly holders = new Map<string, string>();
  /** For each provider, its queued agents' order, first come first. */
  readonly #lines = new Map<string, Map<string, number>>();

  place({ uuid, provider, order }: QueueEntry, where: "queue" | "slot" | "none"): void {
    const line = this.#lines.get(provider) ?? new Map<string, number>();
    this.#lines.set(provider, line);
    if (where === "queue") line.set(uuid, order);
    else line.delete(uuid);
    if (where === "slot") this.holders.set(uuid, provider);
    else this.holders.delete(uuid);
  }

  hasRoom(caps: Caps, provider: string): boolean {
    if (this.holders.size >= caps.max) return false;
    return [...this.holders.values()].filter((held) => held === provider).length < capOf(caps, provider);
  }

  /** The agent that has waited longest, among those whose provider has a free slot under both caps. */
  next(caps: Caps): string | undefined {
    let first: [uuid: string, order: number] | undefined;
    for (const [provider, line] of this.#lines) {
      const [head] = line;
      if (head && (!first || head[1] < first[1]) && this.hasRoom(caps, provider)) first = head;
    }
    return first?.[0];
  }
}
