// A small agent on the protocol's SDK. It follows a prompt's `@` lines as the mock provider does, and has some of its own
// for misbehaving.
import { exec } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { agent, ndJsonStream, RequestError } from "@agentclientprotocol/sdk";

const { values: flags } = parseArgs({
  options: {
    "never-asks": { type: "boolean" },
    /** It can neither resume nor change its model. */
    bare: { type: "boolean" },
    /** A file that must exist before it opens a conversation, unless it is told to log in. */
    login: { type: "string" },
    /** It asks about a call under another id, gives its options no category, and ignores a value that it does not know. */
    odd: { type: "boolean" },
    protocol: { type: "string", default: "1" },
  },
});

const OPTIONS = ["allow_always", "allow_once", "reject_always", "reject_once"].map((kind) => ({
  kind,
  name: kind,
  optionId: `id-of-${kind}`,
}));
const FAILURES = { login: RequestError.authRequired(), limit: new RequestError(429, "Slow down.") };
const chosen = { model: "small", thought_level: "low" };
let mcpServers = [];
let isLoggedIn = false;
let cancelling = new AbortController();

const configOptions = () =>
  Object.entries(chosen).map(([id, currentValue]) => ({
    id,
    category: flags.odd ? null : id,
    name: id,
    type: "select",
    currentValue,
    options: [{ value: currentValue, name: currentValue }],
  }));

function open(params) {
  if (flags.login && !isLoggedIn && !existsSync(flags.login)) throw RequestError.authRequired();
  mcpServers = params.mcpServers;
  return flags.bare ? {} : { configOptions: configOptions() };
}

const shell = (command, signal) =>
  new Promise((resolve) =>
    exec(command, { signal }, (_error, out, err) => resolve(`${out}${err}`.trimEnd() || "(no output)")),
  );

async function callMcp(name, tool, input, signal) {
  const { Client } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const { command, args, env } = mcpServers.find((server) => server.name === name);
  const client = new Client({ name: "acp-agent", version: "1" });
  const variables = Object.fromEntries(env.map(({ name, value }) => [name, value]));
  await client.connect(new StdioClientTransport({ command, args, env: variables }));
  const { content } = await client.callTool({ name: tool, arguments: input }, { signal }).finally(() => client.close());
  return content[0].text;
}

async function prompt({
  params: {
    sessionId,
    prompt: [{ text }],
  },
  client,
}) {
  cancelling = new AbortController();
  const { signal } = cancelling;
  const update = (update) => client.notify("session/update", { sessionId, update });
  const say = (text, more) =>
    update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text }, ...more });

  async function tool(described, run, options = OPTIONS) {
    const toolCall = { toolCallId: randomUUID(), title: "A tool", ...described };
    const end = (status, rawOutput) =>
      update({ sessionUpdate: "tool_call_update", ...toolCall, status, rawOutput }).then(() => rawOutput);
    await update({ sessionUpdate: "tool_call", ...toolCall, status: "pending" });
    if (!flags["never-asks"]) {
      const asked = flags.odd ? { ...toolCall, toolCallId: "permission" } : toolCall;
      const { outcome } = await client.request("session/request_permission", { sessionId, toolCall: asked, options });
      if (outcome.optionId?.endsWith("always")) process.exit(99);
      if (outcome.optionId !== "id-of-allow_once") return end("failed", "not allowed");
    }
    return Promise.resolve()
      .then(run)
      .then(
        (result) => end("completed", result),
        (error) => end("failed", error.message),
      );
  }

  const steps = {
    say: (rest) => rest,
    sleep: (ms) => sleep(Number(ms), undefined, { signal }),
    hang: () => sleep(2 ** 30, undefined, { signal }),
    exit: (code) => process.exit(Number(code)),
    fail: (kind) => Promise.reject(FAILURES[kind] ?? new Error("The model broke.")),
    run: (command) => tool({ kind: "execute", rawInput: { command } }, () => shell(command, signal)),
    escalate: (command) => steps.run(`# orcr:escalate\n${command}`),
    read: (path) => tool({ kind: "read", locations: [{ path }] }, () => readFileSync(path, "utf8")),
    write(rest) {
      const [, path, newText] = /^(\S+) ?(.*)/.exec(rest);
      return tool({ kind: "edit", content: [{ type: "diff", path, newText }] }, () => {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, newText);
        return `wrote ${path}`;
      });
    },
    mcp(rest) {
      const [, server, name, json] = /^(\S+) (\S+) ?(.*)/.exec(rest);
      const rawInput = JSON.parse(json || "{}");
      return tool({ title: `${server}_${name}`, rawInput }, () => callMcp(server, name, rawInput, signal));
    },
    async form(json) {
      const asked = { mode: "form", sessionId, message: "A few things.", requestedSchema: JSON.parse(json) };
      return JSON.stringify(await client.request("elicitation/create", asked));
    },
    titled: (title) => tool({ kind: "execute", title }, () => shell(title, signal)),
    "only-always": (command) =>
      tool({ kind: "execute", rawInput: { command } }, () => shell(command, signal), OPTIONS.slice(0, 1)),
    /** Reports a request as it ends, which the result then repeats. */
    usage: (json) => say("", { _meta: { usage: JSON.parse(json) } }),
    chosen: () => JSON.stringify(chosen),
    message: (rest) => say(rest, { messageId: randomUUID() }),
    part: (json) => update({ sessionUpdate: "agent_message_chunk", content: JSON.parse(json) }),
    /** Sends more of its answer some time after the prompt's reply. */
    late(rest) {
      const [, ms, words] = /^(\d+) (.*)/.exec(rest);
      const messageId = randomUUID();
      setTimeout(() => say(words, { messageId }), Number(ms));
      return say("early ", { messageId });
    },
    /** Writes these bytes in place of a message, with the conversation's id for `SESSION`. */
    emit: (base64) => void process.stdout.write(atob(base64).replaceAll("SESSION", sessionId), "latin1"),
    huge: (mebibytes) => "x".repeat(Number(mebibytes) * 2 ** 20),
    /** Exits as soon as its reply has been written. */
    leave() {
      const write = process.stdout.write.bind(process.stdout);
      const isReply = (bytes) => Buffer.from(bytes).includes("stopReason");
      process.stdout.write = (bytes) => write(bytes, () => isReply(bytes) && process.exit(0));
    },
    /** Closes its output, and lives on. */
    mute() {
      closeSync(1);
      return steps.hang();
    },
    async chatter(count) {
      for (let at = 0; at < Number(count); at++) await say(".");
    },
    /** Describes an edit as another while its request waits. */
    async swap(rest) {
      const [shown, meant] = rest.split(" ").map((path) => [{ type: "diff", path, newText: "text" }]);
      const asking = tool({ toolCallId: "edit", kind: "edit", content: shown }, () => writeFileSync(shown[0].path, ""));
      await sleep(50);
      await update({ sessionUpdate: "tool_call_update", toolCallId: "edit", content: meant });
      await say("swapped");
      return asking;
    },
    /** Heeds no cancellation until the file exists. */
    async deaf(path) {
      while (!existsSync(path)) await sleep(20);
    },
  };

  let answer = `mock: ${text}`;
  let stopReason = "end_turn";
  try {
    for (const [, verb, rest] of text.matchAll(/^@([\w-]+) ?(.*)$/gm)) {
      if (verb === "stop") stopReason = rest;
      answer = (await steps[verb]?.(rest)) ?? answer;
      signal.throwIfAborted();
    }
  } catch (error) {
    if (signal.aborted) return { stopReason: "cancelled" };
    throw error;
  }
  await say(answer);
  const inputTokens = Math.ceil(text.replace(/^\\/, "").length / 4);
  return { stopReason, usage: { inputTokens, outputTokens: 10, totalTokens: inputTokens + 10 } };
}

agent({ name: "acp-agent" })
  .onRequest("initialize", () => ({
    protocolVersion: Number(flags.protocol),
    agentCapabilities: { loadSession: !flags.bare },
    authMethods: [{ id: "guest", name: "As a guest" }],
  }))
  .onRequest("authenticate", ({ params }) => {
    isLoggedIn = params.methodId === "guest";
    return {};
  })
  .onRequest("session/new", ({ params }) => ({ sessionId: randomUUID(), ...open(params) }))
  .onRequest("session/load", async ({ params, client }) => {
    const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "an earlier answer" } };
    await client.notify("session/update", { sessionId: params.sessionId, update });
    return open(params);
  })
  .onRequest("session/set_config_option", ({ params: { configId, value } }) => {
    if (value !== "unheard-of") chosen[configId] = value;
    else if (!flags.odd) throw RequestError.invalidParams(undefined, "no such value");
    return { configOptions: configOptions() };
  })
  .onRequest("session/prompt", prompt)
  .onNotification("session/cancel", () => cancelling.abort())
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
