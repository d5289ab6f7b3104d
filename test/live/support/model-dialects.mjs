// The three wire formats of the mock model. Every reply costs 10 output tokens.
import { randomUUID } from "node:crypto";

const newId = (prefix) => `${prefix}_${randomUUID().replaceAll("-", "")}`;
const blocks = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));
const textOf = (content) =>
  blocks(content)
    .map((block) => block.text ?? "")
    .join("");

export const linesOf = (text) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** Programs add context of their own in the user's name. */
const isContext = (text) =>
  /^\s*(<(system-reminder|environment_context|turn_aborted)|\[Request interrupted|Tool loaded\.)/.test(text);

/** From a list of `{ prompt }` and `{ result }`, the last prompt and the results after it. */
export function latest(items) {
  const at = items.findLastIndex(({ prompt }) => prompt !== undefined && !isContext(prompt));
  return { prompt: items[at]?.prompt ?? "", results: items.slice(at + 1).flatMap(({ result }) => result ?? []) };
}

const YES_OR_NO = ["Yes", "No"].map((label) => ({ label, description: label }));

const messages = {
  isSideRequest: (body) => !body.tools?.length,
  read: (body) =>
    latest(
      body.messages
        .filter(({ role }) => role === "user")
        .flatMap(({ content }) => blocks(content))
        .map((block) => (block.type === "tool_result" ? { result: textOf(block.content) } : { prompt: block.text })),
    ),
  tools: () => ({
    run: (command) => ({ name: "Bash", input: { command } }),
    escalate: (command) => ({ name: "Bash", input: { command, dangerouslyDisableSandbox: true } }),
    background: (command) => ({ name: "Bash", input: { command, run_in_background: true } }),
    read: (file_path) => ({ name: "Read", input: { file_path } }),
    write: (file_path, content) => ({ name: "Write", input: { file_path, content } }),
    mcp: (server, tool, input) => ({ name: `mcp__${server}__${tool}`, input }),
    subagent: (ms) => ({
      name: "Agent",
      input: { description: "Side work", prompt: `@sleep ${ms}\n@say side work done`, run_in_background: true },
    }),
    question: (question) => {
      return {
        name: "AskUserQuestion",
        input: { questions: [{ question, header: "Ask", options: YES_OR_NO, multiSelect: false }] },
      };
    },
  }),
  error: (status) => {
    const type = { 401: "authentication_error", 429: "rate_limit_error" }[status] ?? "api_error";
    return { type: "error", error: { type, message: `Scripted ${status}` } };
  },
  events({ text, calls, tokens, cutOff, finish }, { model }) {
    const ending = cutOff ? "max_tokens" : "end_turn";
    const usage = { input_tokens: tokens, output_tokens: 10 };
    const parts = [text ?? []]
      .flat()
      .map((part) => [{ type: "text", text: "" }, linesOf(part).map((line) => ({ type: "text_delta", text: line }))]);
    for (const call of calls) {
      parts.push([
        { type: "tool_use", id: newId("toolu"), name: call.name, input: {} },
        [{ type: "input_json_delta", partial_json: JSON.stringify(call.input) }],
      ]);
    }
    return [
      {
        type: "message_start",
        message: { id: newId("msg"), type: "message", role: "assistant", model, content: [], usage },
      },
      ...parts.flatMap(([content_block, deltas], index) => [
        { type: "content_block_start", index, content_block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason: finish ?? (calls.length > 0 ? "tool_use" : ending) }, usage },
      { type: "message_stop" },
    ];
  },
};

const openAiError = (status) => ({
  error: { type: status === 429 ? "usage_limit_reached" : "server_error", message: `Scripted ${status}` },
});

const responses = {
  isSideRequest: (body) => body.text?.format !== undefined,
  read: (body) =>
    latest(
      body.input.map((item) => {
        if (item.type?.endsWith("_call_output")) return { result: textOf(item.output) };
        return item.role === "user" ? { prompt: textOf(item.content) } : {};
      }),
    ),
  tools: () => ({
    run: (cmd) => ({ name: "exec_command", input: { cmd } }),
    escalate: (cmd) => ({
      name: "exec_command",
      input: { cmd, sandbox_permissions: "require_escalated", justification: "It must leave the sandbox." },
    }),
    background: (cmd) => ({ name: "exec_command", input: { cmd, yield_time_ms: 250 } }),
    read: (path) => ({ name: "exec_command", input: { cmd: `cat ${path}` } }),
    write: (path, text) => ({
      name: "apply_patch",
      input: `*** Begin Patch\n*** Add File: ${path}\n+${text}\n*** End Patch\n`,
    }),
    question: (question) => ({
      name: "request_user_input",
      input: { questions: [{ id: "ask", question, header: "Ask", options: YES_OR_NO }] },
    }),
    code: (input) => ({ name: "exec", input }),
    subagent: (ms) => ({
      namespace: "collaboration",
      name: "spawn_agent",
      input: { task_name: "side", fork_turns: "none", message: `@sleep ${ms}\n@say side work done` },
    }),
    mcp: (server, name, input) => ({ namespace: `mcp__${server}`, name, input }),
  }),
  error: openAiError,
  events({ text, calls, tokens, cutOff, finish }, { model }) {
    const id = newId("resp");
    const reason = cutOff ? "max_output_tokens" : finish;
    const usage = { input_tokens: tokens, output_tokens: 10, total_tokens: tokens + 10 };
    const items = [];
    if (text !== undefined) {
      const content = [text].flat().map((part) => ({ type: "output_text", text: part }));
      const phase = calls.length > 0 ? "commentary" : "final_answer";
      items.push({ type: "message", id: newId("msg"), role: "assistant", phase, content });
    }
    for (const call of calls) {
      const { input, ...named } = call;
      const payload =
        typeof input === "string"
          ? { type: "custom_tool_call", input }
          : { type: "function_call", arguments: JSON.stringify(input) };
      items.push({ id: newId("fc"), call_id: newId("call"), status: "completed", ...named, ...payload });
    }
    return [
      { type: "response.created", response: { id, model, created_at: 0 } },
      ...items.flatMap((item, output_index) => [
        { type: "response.output_item.added", output_index, item: item.content ? { ...item, content: [] } : item },
        ...linesOf(textOf(item.content)).map((delta) => ({
          type: "response.output_text.delta",
          item_id: item.id,
          delta,
        })),
        { type: "response.output_item.done", output_index, item },
      ]),
      reason
        ? { type: "response.incomplete", response: { id, usage, status: "incomplete", incomplete_details: { reason } } }
        : { type: "response.completed", response: { id, usage } },
    ];
  },
};

const chat = {
  isSideRequest: (body) => !body.tools?.length,
  read: (body) =>
    latest(
      body.messages.map(({ role, content }) => {
        if (role === "tool") return { result: textOf(content) };
        // Copilot CLI puts the time before each prompt.
        return role === "user" ? { prompt: textOf(content).replace(/^<current_datetime>.*\n\n/, "") } : {};
      }),
    ),
  tools(body) {
    // Each program has its own names for the same tools and inputs.
    const offered = new Map(body.tools.map(({ function: tool }) => [tool.name, tool.parameters?.properties ?? {}]));
    const named = (...names) => names.find((name) => offered.has(name)) ?? names[0];
    const keyOf = (tool, ...keys) => keys.find((key) => offered.get(tool)?.[key]) ?? keys[0];
    const [read, write] = [named("read", "read_file", "view"), named("write", "write_file", "create")];
    const pathKey = keyOf(read, "path", "filePath", "file_path");
    return {
      run: (command) => ({ name: named("bash", "run_shell_command"), input: { command, description: "A command" } }),
      escalate: (command) => ({
        name: named("bash", "run_shell_command"),
        input: { command: `# orcr:escalate\n${command}`, description: "A command" },
      }),
      read: (path) => ({ name: read, input: { [pathKey]: path } }),
      write: (path, text) => ({
        name: write,
        input: { [pathKey]: path, [keyOf(write, "content", "file_text")]: text },
      }),
      question: (question) => ({
        name: "question",
        input: { questions: [{ question, header: "Ask", options: YES_OR_NO }] },
      }),
      mcp: (server, tool, input) => {
        const isIt = (name) => name.includes(server) && name.replaceAll("-", "_").endsWith(`_${tool}`);
        // Qwen Code names its MCP tools only in the system prompt.
        return { name: [...offered.keys()].find(isIt) ?? `mcp__${server}__${tool}`, input };
      },
    };
  },
  error: openAiError,
  events({ text, calls, tokens, cutOff, finish }, { model }) {
    const ending = cutOff ? "length" : "stop";
    const id = newId("chat");
    const chunk = (delta, finish_reason = null) => ({ id, model, choices: [{ index: 0, delta, finish_reason }] });
    const called = calls.map(({ name, input }, index) => ({
      index,
      id: newId("call"),
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    }));
    const tool_calls = called.length > 0 ? called : undefined;
    return [
      ...linesOf([text].flat().join("")).map((content) => chunk({ role: "assistant", content })),
      chunk({ role: "assistant", tool_calls }),
      {
        ...chunk({}, finish ?? (tool_calls ? "tool_calls" : ending)),
        usage: { prompt_tokens: tokens, completion_tokens: 10, total_tokens: tokens + 10 },
      },
    ];
  },
  trailer: "data: [DONE]\n\n",
};

export const dialects = { "/v1/messages": messages, "/v1/responses": responses, "/v1/chat/completions": chat };
