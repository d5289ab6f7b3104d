// How an unattended agent carries on after a usage limit or an outage.
import { isoTime } from "../../contract/duration.js";
import { CARRY_ON } from "../../contract/text.js";
import { Reconciler } from "../../system/reconciler.js";
import type { Agents } from "./agents.js";
import type { Block } from "./lifecycle.js";
import type { AgentRecord } from "./record.js";
import { resetTime } from "./reset-time.js";

/** The back-off doubles up to this many times `timings.retry_after`. */
const LONGEST_BACK_OFF = 32;
/** By default, about a day at a limit, and four hours in an outage. */
const MOST_TRIES: Partial<Record<Block["kind"], number>> = { limit: 100, error: 20 };
/** The same request would fail again. */
const OUR_OWN_FAULT =
  /(?<![\w:.-])(400|404|413|422)\b|invalid[ _]request|too long|context (window|length)|selected model/i;

/** When to try again after the block, if at all. */
export function nextTry({ unattended, tries = 0 }: AgentRecord, block: Block, firstMs: number, now: number) {
  if (!unattended || !block.takesPrompts || tries >= (MOST_TRIES[block.kind] ?? 0)) return undefined;
  if (block.kind === "error" && OUR_OWN_FAULT.test(block.detail)) return undefined;
  const backOff = now + firstMs * Math.min(2 ** tries, LONGEST_BACK_OFF);
  const stated = resetTime(block.detail, now);
  // A service that keeps naming the next second is not believed for ever.
  return stated === undefined ? backOff : Math.max(stated, tries > 0 ? backOff : 0);
}

/** Prompts each such agent when its time comes, and holds its provider's queue until then. */
export class Outages {
  readonly #reconciler: Reconciler;
  /** For each paused provider, why. */
  #pauses = new Map<string, string>();

  constructor(private readonly agents: Agents) {
    this.#reconciler = new Reconciler({ doing: "carrying on", log: agents.log, pass: () => this.#pass() });
    agents.holds.add({
      isActive: () => this.#pauses.size > 0,
      reasonFor: ({ provider, queued }) => (queued ? this.#pauses.get(provider) : undefined),
    });
  }

  start(): () => void {
    const { roster } = this.agents;
    roster.listen((uuid) => {
      const waits = roster.queue.holders.has(uuid) && roster.get(uuid).life.block?.retryAt !== undefined;
      if (waits || this.#pauses.size > 0) this.#reconciler.changed();
    });
    this.#reconciler.start();
    return () => this.#reconciler.stop();
  }

  #pass(): number | undefined {
    const pauses = new Map<string, string>();
    let next: number | undefined;
    for (const record of this.agents.roster.slotHolders()) {
      const { retryAt, kind } = record.life.block ?? {};
      if (retryAt === undefined) continue;
      if (retryAt <= Date.now()) this.#carryOn(record);
      else {
        next = Math.min(retryAt, next ?? retryAt);
        const cause = kind === "limit" ? "a usage limit" : "an outage";
        pauses.set(record.provider, `It waits for ${record.provider}, which has ${cause}, until ${isoTime(retryAt)}.`);
      }
    }
    const hasChanged = `${[...pauses]}` !== `${[...this.#pauses]}`;
    this.#pauses = pauses;
    if (hasChanged) this.agents.holds.changed();
    return next;
  }

  #carryOn({ uuid, tries = 0 }: AgentRecord): void {
    const { store, roster, turns } = this.agents;
    // A program may have dropped a prompt whose first request failed.
    const prompt = turns.table.lastStarted(uuid)?.prompt ?? "";
    store.transaction(() => {
      roster.update(uuid, { tries: tries + 1 });
      const turn = turns.queue(uuid, { text: prompt.startsWith(CARRY_ON) ? prompt : `${CARRY_ON}\n\n${prompt}` });
      // That puts it before the prompts that were waiting behind the one that failed.
      turns.table.put({ ...turn, state: "delivering" });
    });
  }
}
