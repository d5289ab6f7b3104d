import type { TurnObserver } from "../../providers/provider.js";
import type { Agents } from "./agents.js";
import { type Evidence, endsAt, gather } from "./tuning.js";

const QUICK_LOOK_MS = 250;
/** Each look costs a call to the terminal, so a long turn is looked at less and less often. */
const SLOWEST_LOOK_MS = 4000;

/** Looks at an agent while one turn is open: to end a turn that gives no signal, and to honour the user's tuning. */
export class TurnWatch {
  #evidence: Evidence = { openedAt: performance.now(), workSeen: false };
  #timer: NodeJS.Timeout | undefined;
  #held = false;
  #workedOn = false;
  #stopped = false;

  constructor(
    private readonly agents: Agents,
    private readonly observer: TurnObserver,
    private readonly uuid: string,
    readonly turn: string,
  ) {
    // Most turns close by their own signal, and the quick ones are never looked at.
    const { provider } = agents.roster.get(uuid);
    this.#lookIn(Math.min(agents.settings.tuning(provider).fast_turn_grace_ms, SLOWEST_LOOK_MS));
  }

  /** The provider has closed the turn, and only the user's own values remain to be met. */
  hold(): void {
    if (!this.#held) this.#lookIn(0);
    this.#held = true;
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  #lookIn(ms: number): void {
    clearTimeout(this.#timer);
    if (this.#stopped) return;
    this.#timer = setTimeout(() => {
      this.#look().catch((error) => {
        if (!this.#stopped) this.agents.log.error(`looking at agent ${this.uuid}`, error);
        this.#lookIn(SLOWEST_LOOK_MS);
      });
    }, ms);
  }

  async #look(): Promise<void> {
    const { agents, uuid } = this;
    const seen = await this.observer.observe();
    const { life, heldEnd, provider } = agents.roster.get(uuid);
    // While signals cannot be stored, a finished turn would look like one that gave no answer.
    if (this.#stopped || life.turn !== this.turn || agents.disk.fault) return;

    const now = performance.now();
    const activity = life.block ? "blocked" : life.subagents > 0 ? "working" : seen.activity;
    this.#evidence = gather(this.#evidence, { ...seen, activity }, now);
    const tuning = heldEnd ? agents.settings.userTuning(provider) : agents.settings.tuning(provider);
    const left = endsAt(this.#evidence, Boolean(heldEnd ?? seen.answer), tuning) - now;
    if (left > 0) {
      this.#workedOn ||= heldEnd !== undefined && activity === "working";
      const patience = activity === "idle" ? 0 : Math.min((now - this.#evidence.openedAt) / 4, SLOWEST_LOOK_MS);
      return this.#lookIn(Math.min(left, Math.max(QUICK_LOOK_MS, patience)));
    }

    if (!heldEnd) this.observer.abandonTurn();
    const read = seen.answer ? ({ state: "completed", text: seen.answer } as const) : undefined;
    const end = heldEnd && !this.#workedOn ? heldEnd : (read ?? heldEnd);
    agents.closeTurn(uuid, end ?? { state: "unanswered", text: null });
  }
}
