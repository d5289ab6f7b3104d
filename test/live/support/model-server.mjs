// A scripted model on loopback, for every agent program. It records what it was sent.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { dialects } from "./model-dialects.mjs";
import { gemini } from "./model-gemini.mjs";

/**
 * What the model does unless a test says otherwise. It follows the prompt's `@` lines as the mock provider does, and
 * answers any other prompt with `mock: <prompt>`.
 */
export function followScript({ prompt, results, tools }) {
  let step = 0;
  let delayMs = 0;
  for (const [, verb, rest] of prompt.matchAll(/^ ?@([\w-]+) ?(.*?) ?$/gm)) {
    const [first, ...others] = rest.split(" ");
    if (verb === "say") return { text: rest, delayMs };
    if (verb === "hang") return { text: "too late", delayMs: 600_000 };
    if (verb === "fail") return { status: { login: 401, limit: 429, error: 500 }[rest] };
    if (verb === "sleep") delayMs = step === results.length ? Number(rest) : 0;
    else if (step++ === results.length) return { call: toolCall(verb, { rest, first, others }, tools), delayMs };
  }
  return { text: results.at(-1) ?? `mock: ${prompt.trim()}`, delayMs };
}

function toolCall(verb, { rest, first, others }, tools) {
  if (verb === "mcp") return tools.mcp(first, others[0], JSON.parse(others.slice(1).join(" ") || "{}"));
  return verb === "write" ? tools.write(first, others.join(" ")) : tools[verb](rest);
}

/**
 * `model.requests` holds each `{ prompt, results, body }`: the user's latest words, the tool results since then, and the
 * raw request. `model.prompts` holds each prompt once for each time that it was submitted. Set `model.respond` to a
 * function from a request to `{ text }`, `{ call: request.tools.run("ls") }` or `{ status }`, each with `delayMs`.
 * `call` may be a list, and `tokens` sets the input tokens, which are otherwise 100. Text streams a line at a time,
 * and `pace(event)` is awaited after each event. `cutOff` ends the reply as the limit on output tokens does.
 * `finish` is any other reason for its end, in the format's words. `headers` and `body` shape an error.
 */
export async function startModel() {
  const closing = new AbortController();
  const model = {
    requests: [],
    respond: followScript,
    get prompts() {
      return model.requests.filter(({ results }) => results.length === 0).map(({ prompt }) => prompt);
    },
    async close() {
      closing.abort();
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };

  async function serve(request, response) {
    const { pathname } = new URL(request.url, model.url);
    const dialect = request.method === "POST" && (gemini.serves(pathname) ? gemini : dialects[pathname]);
    if (!dialect) return response.writeHead(404).end("{}");
    const body = await json(request);
    const whole = dialect.unstreamed?.(pathname);
    if (whole) return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(whole));
    let reply = { text: '{"title":"A title"}' };
    if (!dialect.isSideRequest(body)) {
      const seen = { ...dialect.read(body), tools: dialect.tools(body), body };
      model.requests.push(seen);
      reply = await model.respond(seen);
    }
    if (reply.delayMs) await sleep(reply.delayMs, undefined, { signal: closing.signal });
    if (reply.status) {
      response.writeHead(reply.status, { "content-type": "application/json", "retry-after-ms": "1", ...reply.headers });
      return response.end(JSON.stringify(reply.body ?? dialect.error(reply.status)));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    const frame = (event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
    const { text, call = [], tokens = 100, cutOff, finish } = reply;
    for (const event of dialect.events({ text, calls: [call].flat(), tokens, cutOff, finish }, body)) {
      response.write(frame(event));
      if (reply.pace) await reply.pace(event);
    }
    response.end(dialect.trailer);
  }

  const server = createServer((request, response) =>
    serve(request, response).catch((error) => {
      if (!closing.signal.aborted) console.error("The mock model failed:", error);
      response.destroy();
    }),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  model.url = `http://127.0.0.1:${server.address().port}`;
  return model;
}
