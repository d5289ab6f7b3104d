// Runs inside OpenCode, which learns a request's tokens only when the tools that it called have finished, and never if
// they are cut short. So the tokens are read from the model service's reply as it passes.
import type { Usage } from "../signal.js";
import { parseRecord } from "../text.js";

export type RequestTokens = Omit<Usage, "model">;

type Figures = Partial<Record<string, number | null>>;
type Details = Partial<Record<"prompt_tokens_details" | "input_tokens_details", Figures | null>>;

/** An event of Anthropic's Messages, OpenAI's Chat Completions or Responses, or Gemini's API. */
interface ModelEvent {
  usage?: Figures & Details;
  usageMetadata?: Figures;
  message?: ModelEvent;
  response?: ModelEvent;
}

function tokensOf(given: Figures & Details): RequestTokens | undefined {
  const details = given.prompt_tokens_details ?? given.input_tokens_details;
  const prompt = given.prompt_tokens ?? given.input_tokens ?? given.promptTokenCount;
  if (!prompt && prompt !== 0) return undefined;
  // Only Anthropic counts cached tokens apart from the prompt's.
  const read = details?.cached_tokens ?? given.cachedContentTokenCount ?? 0;
  const written = details?.cache_write_tokens ?? 0;
  // Some services leave thought out of the output, and none out of the total.
  const beyond = (given.total_tokens ?? given.totalTokenCount ?? 0) - prompt;
  const apart = "prompt_tokens" in given ? {} : given;
  return {
    input: prompt - read - written,
    output: Math.max(given.completion_tokens ?? given.output_tokens ?? 0, beyond),
    cacheRead: apart.cache_read_input_tokens ?? read,
    cacheWrite: apart.cache_creation_input_tokens ?? written,
  };
}

/** Passes a stream of events on unchanged, and gives its tokens once it has come to its end. */
function meter(onEnd: (tokens: RequestTokens) => void): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder();
  const figures: Figures & Details = {};
  let begun = "";
  return new TransformStream({
    transform(chunk, stream) {
      stream.enqueue(chunk);
      const lines = decoder.decode(chunk, { stream: true }).split("\n");
      lines[0] = begun + lines[0];
      begun = lines.pop() ?? "";
      for (const line of lines.filter((line) => line.startsWith("data:") && line.includes('"usage'))) {
        const event = parseRecord<ModelEvent>(line.slice("data:".length));
        const { usage, usageMetadata } = event.message ?? event.response ?? event;
        for (const [name, figure] of Object.entries(usage ?? usageMetadata ?? {}))
          figures[name] = figure ?? figures[name];
      }
    },
    flush() {
      const tokens = tokensOf(figures);
      if (tokens) onEnd(tokens);
    },
  });
}

/** Calls `onEnd` as each request that offers the model tools finishes, with the session that made it. */
export function meterRequests(onEnd: (session: string, tokens: RequestTokens) => void): void {
  globalThis.fetch = new Proxy(fetch, {
    async apply(send, _this, [address, init]: Parameters<typeof fetch>) {
      const response = await send(address, init);
      const offersTools = typeof init?.body === "string" && init.body.includes('"tools":');
      const session = offersTools && new Headers(init.headers).get("x-opencode-session-id");
      if (!session || !response.ok || !response.body) return response;
      const body = response.body.pipeThrough(meter((tokens) => onEnd(session, tokens)));
      return new Response(body, {
        status: response.status,
        statusText: response.statusText,
        headers: response.headers,
      });
    },
  });
}
