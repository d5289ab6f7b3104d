// The stable protocol has no token counts. Programs give them in the shape of its draft, each in its own place.
import { z } from "zod";
import type { Usage } from "../../signal.js";
import type { Quirks } from "../program.js";

const count = z.int().nonnegative().catch(0);
const counts = z.object({
  inputTokens: count,
  outputTokens: count,
  cachedReadTokens: count,
  cachedWriteTokens: count,
  thoughtTokens: count,
  totalTokens: count,
});
const report = z.object({ usage: counts });
/** Gemini CLI picks a model for each prompt, and names it here. */
const picked = z.object({
  _meta: z.object({ quota: z.object({ model_usage: z.array(z.object({ model: z.string() })) }) }),
});

type TokenCounts = Omit<Usage, "model">;
const KINDS = ["input", "output", "cacheRead", "cacheWrite"] as const;

/** Some programs count cached tokens within the input, and thought within the output. The total tells which. */
function tokensOf(given: z.output<typeof counts>, quirks: Quirks): TokenCounts {
  const { inputTokens, outputTokens, cachedReadTokens: cacheRead, cachedWriteTokens: cacheWrite } = given;
  const cached = cacheRead + cacheWrite;
  const beyond = given.totalTokens - inputTokens - outputTokens;
  const cacheApart = beyond >= cached || inputTokens < cached;
  const thoughtApart = quirks.countsThoughtApart || beyond - (cacheApart ? cached : 0) >= given.thoughtTokens;
  return {
    input: inputTokens - (cacheApart ? 0 : cached),
    output: outputTokens + (thoughtApart ? given.thoughtTokens : 0),
    cacheRead,
    cacheWrite,
  };
}

/** Turns a program's reports into tokens that have not been counted yet. */
export class UsageMeter {
  #session: TokenCounts = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  #reportedEarly = false;

  constructor(
    private readonly quirks: Quirks,
    /** The model that is in use. */
    public model: string,
  ) {}

  /** From the `_meta` of an update, where one model request is reported as it ends. */
  ofUpdate(meta: unknown): Usage | undefined {
    const usage = meta ? this.#read(meta, this.model) : undefined;
    this.#reportedEarly ||= usage !== undefined;
    return usage;
  }

  /** From a prompt's result, which sums up any requests that were reported before it. */
  ofResult(result: unknown): Usage | undefined {
    const repeats = this.#reportedEarly;
    this.#reportedEarly = false;
    if (repeats) return undefined;
    return this.#read(result, picked.safeParse(result).data?._meta.quota.model_usage[0]?.model ?? this.model);
  }

  #read(source: unknown, model: string): Usage | undefined {
    const given = report.safeParse(source).data?.usage;
    if (!given) return undefined;
    const tokens = tokensOf(given, this.quirks);
    const usage = { model, ...tokens };
    if (this.quirks.sumsSession) {
      // A sum that has gone down was started afresh.
      if (KINDS.every((kind) => tokens[kind] >= this.#session[kind]))
        for (const kind of KINDS) usage[kind] -= this.#session[kind];
      this.#session = tokens;
    }
    return KINDS.some((kind) => usage[kind] > 0) ? usage : undefined;
  }
}
