// Paging for the in-memory coordinator.
import type { StoredApproval } from "./coordinator.js";

/** How many forgotten approvals keep their place, for a reader who is part of the way through a list. */
const MAX_FORGOTTEN_PLACES = 10_000;

interface OrderPlace extends Pick<StoredApproval, "id" | "requestedAt" | "endedAt"> {
  serial: number;
}

type Clock = "requestedAt" | "endedAt";

export class ApprovalOrder {
  private readonly places = new Map<string, OrderPlace>();
  private readonly forgotten = new Map<string, OrderPlace>();
  /** Kept until the order changes, so that a later page costs no more than the first. */
  private sorted: { [Key in Clock]?: OrderPlace[] } = {};
  private serial = 0;

  keep({ id, requestedAt, endedAt }: StoredApproval): void {
    const known = this.places.get(id);
    this.places.set(id, { id, requestedAt, endedAt, serial: known?.serial ?? this.serial++ });
    this.sorted = known ? { requestedAt: this.sorted.requestedAt } : {};
  }

  forget(id: string): void {
    this.forgotten.set(id, this.places.get(id) as OrderPlace);
    this.places.delete(id);
    if (this.forgotten.size < MAX_FORGOTTEN_PLACES * 2) return;
    for (const oldest of [...this.forgotten.keys()].slice(0, MAX_FORGOTTEN_PLACES)) this.forgotten.delete(oldest);
  }

  /** The ids that follow `after`. Some may have been forgotten. */
  *ids(order: "oldest" | "newest" | "ended", after: string | undefined): Generator<string> {
    const clock = order === "ended" ? "endedAt" : "requestedAt";
    const compare = (a: OrderPlace, b: OrderPlace) =>
      (a[clock] as number) - (b[clock] as number) || a.serial - b.serial;
    this.sorted[clock] ??= [...this.places.values()].filter((place) => place[clock] !== undefined).sort(compare);
    const sorted = this.sorted[clock];
    const step = order === "oldest" ? 1 : -1;
    const placeAt = (index: number) => sorted[step === 1 ? index : sorted.length - 1 - index] as OrderPlace;

    const last = after === undefined ? undefined : (this.places.get(after) ?? this.forgotten.get(after));
    let start = 0;
    for (let end = last?.[clock] === undefined ? 0 : sorted.length; last && start < end; ) {
      const middle = (start + end) >> 1;
      if (compare(placeAt(middle), last) * step > 0) end = middle;
      else start = middle + 1;
    }
    for (let index = start; index < sorted.length; index++) yield placeAt(index).id;
  }
}
