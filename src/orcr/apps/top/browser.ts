import { type Item, type Model, needsOwner } from "../fleet/model.js";
import { buildTree, type FleetTree, type TreeRow } from "../fleet/tree.js";
import { moved } from "./dialogs.js";

const needsPerson = ({ item, folded, below }: TreeRow) => needsOwner(item) || (folded && below.blocked);

/** The part of the tree that is in view, and the selection, which stays on its item as rows come and go. */
export class Browser {
  filter = "";
  readonly #folded = new Set<string>();
  #tree: FleetTree | undefined;
  #index = 0;
  #key: Item["key"] | undefined;
  #top = 0;
  #page = 1;

  constructor(private readonly model: Model) {}

  /** Call it when the model has changed. */
  invalidate(): void {
    this.#tree = undefined;
  }

  get tree(): FleetTree {
    if (this.#tree) return this.#tree;
    this.#tree = buildTree(this.model, this.#folded, this.filter);
    const { rows } = this.#tree;
    const found = rows.findIndex(({ item }) => item.key === this.#key);
    this.#select(found >= 0 ? found : Math.max(0, Math.min(this.#index, rows.length - 1)));
    return this.#tree;
  }

  get selected(): TreeRow | undefined {
    const { rows } = this.tree;
    return rows[this.#index];
  }

  setFilter(filter: string): void {
    this.filter = filter.toLowerCase();
    this.invalidate();
  }

  /** The rows that fit in `height`, scrolled to hold the selection, and the index of the first. */
  window(height: number): { rows: TreeRow[]; top: number } {
    const { rows } = this.tree;
    this.#page = height;
    this.#top = Math.max(0, this.#index - height + 1, Math.min(this.#top, this.#index, rows.length - height));
    return { rows: rows.slice(this.#top, this.#top + height), top: this.#top };
  }

  onKey(key: string | undefined): void {
    const { rows } = this.tree;
    const row = this.selected;
    if (!row) return;
    let next = moved(key, this.#index, this.#page, rows.length - 1) ?? -1;
    if (key === "tab") {
      next = rows.findIndex((other, at) => at > this.#index && needsPerson(other));
      if (next < 0) next = rows.findIndex(needsPerson);
    } else if (key === "right" || (key === "left" && row.hasChildren && !row.folded)) {
      this.#folded[key === "left" ? "add" : "delete"](row.item.key);
      this.invalidate();
    } else if (key === "left") next = rows.findIndex(({ item }) => item.key === row.parent);
    if (next >= 0) this.#select(next);
  }

  #select(index: number): void {
    this.#index = index;
    this.#key = this.#tree?.rows[index]?.item.key;
  }
}
