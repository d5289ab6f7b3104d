import type { IncomingMessage } from "node:http";
import { setImmediate } from "node:timers/promises";
import { type Actor, type AgentRuntime, optionRules as is, type MaybePromise, readActor } from "../core/index.js";
import { Refused } from "./http.js";
import type { Authorize, AuthorizeArguments, ConsoleAction, ConsoleOptions, ConsoleRecords } from "./options.js";
import type { Page, Person } from "./wire.js";

const PAGE_SIZE = 50;
/** How many records one request looks through for those that the viewer may see. */
export const SCAN_BUDGET = 10_000;
const BATCH = 500;

export interface Site {
  runtime: AgentRuntime;
  options: ConsoleOptions;
  report(what: string, cause: unknown): void;
}

/** Records in order, read a batch at a time. */
export interface Source<TAction extends ConsoleAction, TRecord extends ConsoleRecords[TAction]> {
  action: TAction;
  read(after: string | undefined, limit: number): Promise<TRecord[]>;
  cursorOf(record: TRecord): string;
  /** Leaves records out before `authorize` is asked. */
  wanted?(record: TRecord): boolean;
}

export const personOf = ({ id, kind, displayName }: Actor): Person => ({ id, kind, displayName });

/** Some servers replace the global `Response`, so `instanceof` would miss the others. */
const isResponse = (value: unknown): value is Response => is.isRecord(value) && typeof value.arrayBuffer === "function";

export async function within<T>(ms: number, what: string, work: MaybePromise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`${what} gave no answer within ${ms} ms`)), ms);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** One request by one signed-in person. Every record reaches the page through `allowed`. */
export class Visit {
  readonly runtime: AgentRuntime;
  private hasReported = false;

  private constructor(
    readonly site: Site,
    readonly request: Request,
    readonly actor: Actor,
  ) {
    this.runtime = site.runtime;
  }

  static async begin(site: Site, request: Request, incoming?: IncomingMessage): Promise<Visit | Response> {
    const { timeoutMs } = site.runtime.inspect().defaults;
    const answer = await within(timeoutMs, "authenticate", site.options.authenticate(request, incoming));
    if (isResponse(answer)) return answer;
    const actor = readActor(answer);
    if (answer && !actor)
      throw new Error("authenticate gave something that is not an actor: it needs an id and a kind");
    if (!actor || actor.kind === "anonymous") throw new Refused(401, "UNAUTHENTICATED", "Sign in to use the console.");
    return new Visit(site, request, actor);
  }

  /** A throw hides only its own record, so that one odd input cannot take the inbox away. */
  private async ask(action: ConsoleAction, record: ConsoleRecords[ConsoleAction]): Promise<boolean> {
    const authorize = this.site.options.authorize as Authorize;
    try {
      return (await authorize(...([this.actor, action, record] as AuthorizeArguments))) === true;
    } catch (error) {
      if (!this.hasReported) this.site.report(`authorize failed on ${action}`, error);
      this.hasReported = true;
      return false;
    }
  }

  async allowed<TAction extends ConsoleAction, TRecord extends ConsoleRecords[TAction]>(
    action: TAction,
    records: readonly TRecord[],
  ): Promise<TRecord[]> {
    const { policyConcurrency, policyTimeoutMs } = this.runtime.inspect().defaults;
    const kept: TRecord[] = [];
    for (let start = 0; start < records.length; start += policyConcurrency) {
      const group = records.slice(start, start + policyConcurrency);
      const asked = Promise.all(group.map((record) => this.ask(action, record)));
      const answers = await within(policyTimeoutMs, "authorize", asked);
      kept.push(...group.filter((_, index) => answers[index]));
    }
    return kept;
  }

  async may<TAction extends ConsoleAction>(action: TAction, record: ConsoleRecords[TAction]): Promise<boolean> {
    return (await this.allowed(action, [record])).length > 0;
  }

  /** What the viewer may see of each batch, until `budget` records have been read. `next` is set if more may follow. */
  async *scan<TAction extends ConsoleAction, TRecord extends ConsoleRecords[TAction]>(
    { action, read, cursorOf, wanted }: Source<TAction, TRecord>,
    { after, budget }: { after?: string; budget: number },
  ): AsyncGenerator<Page<TRecord>, void> {
    for (let limit = PAGE_SIZE + 1, left = budget; left > 0; left -= limit, limit = Math.min(2 * limit, BATCH)) {
      const records = await read(after, limit);
      const last = records[limit - 1];
      after = last && cursorOf(last);
      yield { items: await this.allowed(action, wanted ? records.filter(wanted) : records), next: after };
      if (after === undefined) return;
      // SQLite answers without leaving the event loop a turn.
      await setImmediate();
      if (this.request.signal.aborted) throw new Refused(400, "CANCELLED", "The request was abandoned.");
    }
  }

  async page<TAction extends ConsoleAction, TRecord extends ConsoleRecords[TAction]>(
    source: Source<TAction, TRecord>,
    { after, budget = SCAN_BUDGET }: { after?: string; budget?: number } = {},
  ): Promise<Page<TRecord>> {
    const items: TRecord[] = [];
    let next: string | undefined;
    for await (const batch of this.scan(source, { after, budget })) {
      items.push(...batch.items);
      next = batch.next;
      const last = items[PAGE_SIZE - 1];
      if (last && items.length > PAGE_SIZE) return { items: items.slice(0, PAGE_SIZE), next: source.cursorOf(last) };
    }
    return { items, next };
  }
}
