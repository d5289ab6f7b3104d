// The mock model's wire format for Gemini CLI.
import { latest, linesOf } from "./model-dialects.mjs";

const STATUSES = { 401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED" };

const candidate = (parts, finishReason) => ({
  candidates: [{ index: 0, content: { role: "model", parts }, finishReason }],
});

export const gemini = {
  serves: (path) => /:(streamG|g)enerateContent$/.test(path),
  isSideRequest: (body) => !body.tools?.length,
  /** Before a turn, Gemini CLI asks how hard the task is, and picks a model by that. */
  unstreamed: (path) =>
    path.endsWith(":generateContent") &&
    candidate([{ text: JSON.stringify({ complexity_reasoning: "Scripted.", complexity_score: 1 }) }], "STOP"),
  read: (body) =>
    latest(
      body.contents
        .filter(({ role }) => role === "user")
        .flatMap(({ parts }) => parts)
        .map(({ text, functionResponse }) => {
          if (!functionResponse) return /^<session_context>/.test(text) ? {} : { prompt: text };
          return { result: functionResponse.response.output ?? functionResponse.response.error };
        }),
    ),
  tools: () => ({
    run: (command) => ({ name: "run_shell_command", input: { command } }),
    escalate: (command) => ({ name: "run_shell_command", input: { command: `# orcr:escalate\n${command}` } }),
    read: (file_path) => ({ name: "read_file", input: { file_path } }),
    write: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
    mcp: (server, tool, input) => ({ name: `mcp_${server}_${tool}`, input }),
  }),
  error: (code) => ({ error: { code, message: `Scripted ${code}`, status: STATUSES[code] ?? "INTERNAL" } }),
  events({ text, calls, tokens }) {
    const parts = [
      ...linesOf([text].flat().join("")).map((line) => ({ text: line })),
      ...calls.map(({ name, input }) => ({ functionCall: { name, args: input } })),
    ];
    const usageMetadata = { promptTokenCount: tokens, candidatesTokenCount: 10, totalTokenCount: tokens + 10 };
    const last = { ...candidate(parts.slice(-1), "STOP"), usageMetadata };
    return [...parts.slice(0, -1).map((part) => candidate([part])), last];
  },
};
