// What tokens cost, by the owner's own prices.
import { isoTime } from "../../contract/duration.js";
import type { Spend } from "../../contract/schemas/budget.js";
import type { Usage } from "../../providers/signal.js";
import type { Config } from "../../system/config/schema.js";
import type { Store } from "../../system/store/store.js";

type Prices = Config["prices"];
export type PathUsage = Usage & { path: string };

export const tokensOf = ({ input, output, cacheRead, cacheWrite }: Usage) => input + output + cacheRead + cacheWrite;

export const NO_SPEND: Spend = { tokens: 0, dollars: 0, unpriced: [] };

/** The model's own price, or else that of the longest start of its name. */
function priceOf(prices: Prices, model: string): Prices[string] | undefined {
  if (Object.hasOwn(prices, model)) return prices[model];
  const starts = Object.entries(prices).filter(([key]) => key.endsWith("*") && model.startsWith(key.slice(0, -1)));
  return starts.sort(([a], [b]) => b.length - a.length)[0]?.[1];
}

export function addSpend({ tokens, dollars, unpriced }: Spend, usage: Usage, prices: Prices): Spend {
  const price = priceOf(prices, usage.model);
  const added = tokensOf(usage);
  if (!price)
    return {
      tokens: tokens + added,
      dollars,
      unpriced: added > 0 ? [...new Set([...unpriced, usage.model])] : unpriced,
    };
  const { input, output, cache_read = input, cache_write = input } = price;
  const cost =
    usage.input * input + usage.output * output + usage.cacheRead * cache_read + usage.cacheWrite * cache_write;
  return { tokens: tokens + added, dollars: dollars + cost / 1e6, unpriced };
}

/** The tokens of each path and model since `time`. */
export const usageSince = (store: Store, time: number): PathUsage[] =>
  store.all(
    `SELECT path, model, sum(input) AS input, sum(output) AS output,
       sum(cache_read) AS cacheRead, sum(cache_write) AS cacheWrite
     FROM usage WHERE at >= ? GROUP BY 1, 2`,
    isoTime(time),
  );
