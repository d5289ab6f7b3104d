import type { IncomingMessage } from "node:http";
import { setImmediate } from "node:timers/promises";
import type { Actor, AgentRuntime, MaybePromise } from "../core/index.js";
import { optionRules as is, readActor } from "../core/internal.js";
import { refusal } from "./http.js";
import type { Authorize, AuthorizeArguments, ConsoleAction, ConsoleOptions, ConsoleRecords } from "./options.js";

const PAGE_SIZE = 50;
/** How many records one request looks through for those that the viewer may see. */
export const SCAN_BUDGET = 10_000;
const BATCH = 500;

/** What every request to one console shares. */
export interface ConsoleSite {
  runtime: AgentRuntime;
  options: ConsoleOptions;
  report(what: string, cause: unknown): void;
}

export interface ResultPage<TItem> {
  items: TItem[];
  /** Pass it as `after` to go on. A page may be short, or empty, and still have one. */
  next?: string;
}

/** Records in order, read a batch at a time. */
export interface RecordSource<TAction extends ConsoleAction, TRecord extends ConsoleRecords[TAction]> {
  action: TAction;
  read(after: string | undefined, limit: number): Promise<TRecord[]>;
  cursorOf(record: TRecord): string;
  /** Leaves records out before `authorize` is asked. */
  wanted?(record: TRecord): boolean;
}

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
export class Viewer {
  readonly runtime: AgentRuntime;
  private hasReported = false;

  private constructor(
    readonly site: ConsoleSite,
    readonly request: Request,
    readonly actor: Actor,
  ) {
    this.runtime = site.runtime;
  }

  static async signIn(site: ConsoleSite, request: Request, incoming?: IncomingMessage): Promise<Viewer | Response> {
    const { timeoutMs } = site.runtime.inspect().defaults;
    const answer = await within(timeoutMs, "authenticate", site.options.authenticate(request, incoming));
    if (isResponse(answer)) return answer;
    const actor = readActor(answer);
    if (answer && !actor)
      throw new Error("authenticate gave something that is not an actor: it needs an id and a kind");
    if (!actor || actor.kind === "anonymous") throw refusal("UNAUTHORIZED", "Sign in to use the console.");
    return new Viewer(site, request, actor);
  }

  /** Calls the host about one record. A throw costs only that record, so that one odd input cannot take a page away. */
  async askHost<TAnswer>(failure: string, ask: () => MaybePromise<TAnswer>): Promise<TAnswer | undefined> {
    try {
      return await ask();
    } catch (error) {
      if (!this.hasReported) this.site.report(failure, error);
      this.hasReported = true;
    }
  }

  private async ask(action: ConsoleAction, record: ConsoleRecords[ConsoleAction]): Promise<boolean> {
    const { tenant } = this.actor;
    if (tenant !== undefined && "actor" in record && record.actor.tenant !== tenant) return false;
    const authorize = this.site.options.authorize as Authorize;
    const question = [this.actor, action, record] as AuthorizeArguments;
    return (await this.askHost(`authorize failed on ${action}`, () => authorize(...question))) === true;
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
    { action, read, cursorOf, wanted }: RecordSource<TAction, TRecord>,
    { after, budget }: { after?: string; budget: number },
  ): AsyncGenerator<ResultPage<TRecord>, void> {
    for (let limit = PAGE_SIZE + 1, left = budget; left > 0; left -= limit, limit = Math.min(2 * limit, BATCH)) {
      const records = await read(after, limit);
      const last = records[limit - 1];
      after = last && cursorOf(last);
      yield { items: await this.allowed(action, wanted ? records.filter(wanted) : records), next: after };
      if (after === undefined) return;
      // SQLite answers without leaving the event loop a turn.
      await setImmediate();
      if (this.request.signal.aborted) throw refusal("CLIENT_CLOSED_REQUEST", "The request was abandoned.");
    }
  }

  async page<TAction extends ConsoleAction, TRecord extends ConsoleRecords[TAction]>(
    source: RecordSource<TAction, TRecord>,
    { after, budget = SCAN_BUDGET }: { after?: string; budget?: number } = {},
  ): Promise<ResultPage<TRecord>> {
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
