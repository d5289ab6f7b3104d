import { isoTime } from "../../contract/duration.js";
import { matcher, resolvePattern } from "../../contract/paths.js";
import type { Budget, Spend } from "../../contract/schemas/budget.js";
import type { Config } from "../../system/config/schema.js";
import { Reconciler } from "../../system/reconciler.js";
import type { Agents } from "../agents/agents.js";
import type { AgentExtension } from "../agents/extension.js";
import { addSpend, NO_SPEND, type PathUsage, usageSince } from "../usage/spend.js";

interface Account {
  pattern: string;
  caps: Config["budgets"][string];
  covers(path: string): boolean;
  spend: Spend;
  held?: string;
}

const midnight = (daysOn: number) => new Date().setHours(24 * daysOn, 0, 0, 0);

/** It names no running total, so that it stays the same, and needs no storing again, as more comes in. */
function reasonToHold({ pattern, caps: { tokens, dollars }, spend }: Account): string | undefined {
  const reached = (cap: string) => `It waits until midnight: the daily budget of ${cap} for ${pattern} is used up.`;
  if (tokens !== undefined && spend.tokens >= tokens) return reached(`${tokens} tokens`);
  if (dollars === undefined) return undefined;
  if (spend.dollars >= dollars) return reached(`$${dollars}`);
  const [model] = spend.unpriced;
  return model === undefined
    ? undefined
    : `It waits for a price: the budget for ${pattern} is in dollars, and prices has no "${model}".`;
}

function openAccount([pattern, caps]: [string, Account["caps"]]): Account {
  const matches = matcher(resolvePattern(pattern, ""));
  // A task's reviewer spends from the task's budget.
  const covers = (path: string) => matches(path) || matches(path.replace(/\/review$/, ""));
  return { pattern, caps, covers, spend: NO_SPEND };
}

/** Counts each day's tokens against `budgets`, and holds the work under those that are used up. */
export class Budgets {
  #accounts: Account[] = [];
  #day = 0;
  readonly #reconciler: Reconciler;

  constructor(private readonly agents: Agents) {
    const pass = () => {
      if (this.#day !== midnight(0)) this.#recount();
      return this.#accounts.length > 0 ? midnight(1) : undefined;
    };
    this.#reconciler = new Reconciler({ doing: "starting the day's budgets", log: agents.log, pass });
    agents.holds.add({
      isActive: () => this.#accounts.some(({ held }) => held),
      reasonFor: ({ path }) => this.#accounts.find(({ held, covers }) => held && covers(path))?.held,
    });
  }

  readonly extension: AgentExtension = {
    signal: ({ path }, signal) => {
      if (signal.type !== "usage" || this.#accounts.length === 0) return;
      const before = this.#accounts;
      this.agents.store.onRollback(() => (this.#accounts = before));
      this.#replace(this.#charged(before, [{ ...signal.usage, path }]));
    },
  };

  start(): () => void {
    // What the last server announced is not announced again.
    this.#accounts = this.#today();
    this.agents.settings.onReload(() => {
      this.#recount();
      this.#reconciler.changed();
    });
    this.#reconciler.start();
    return () => this.#reconciler.stop();
  }

  list(): Budget[] {
    return this.#accounts.map((account) => this.#view(account));
  }

  #view({ pattern, caps, spend, held }: Account): Budget {
    const most = { max_tokens: caps.tokens ?? null, max_dollars: caps.dollars ?? null };
    return { pattern, ...spend, ...most, held: held ?? null, resets_at: isoTime(midnight(1)) };
  }

  #today(): Account[] {
    this.#day = midnight(0);
    const accounts = Object.entries(this.agents.settings.config.budgets).map(openAccount);
    return accounts.length > 0 ? this.#charged(accounts, usageSince(this.agents.store, this.#day)) : [];
  }

  #recount(): void {
    this.#replace(this.#today());
  }

  #charged(accounts: Account[], used: PathUsage[]): Account[] {
    const { prices } = this.agents.settings.config;
    return accounts.map((account) => {
      const own = used.filter(({ path }) => account.covers(path));
      const charged = { ...account, spend: own.reduce((sum, usage) => addSpend(sum, usage, prices), account.spend) };
      return { ...charged, held: reasonToHold(charged) };
    });
  }

  #replace(accounts: Account[]): void {
    const { events, store, holds } = this.agents;
    const reasons = () => this.#accounts.flatMap(({ held }) => held ?? []);
    const before = reasons();
    this.#accounts = accounts;
    for (const account of accounts) {
      if (account.held && !before.includes(account.held))
        events.add({ type: "budget.reached", budget: this.#view(account) });
    }
    if (`${before}` !== `${reasons()}`) store.afterCommit(() => holds.changed());
  }
}
