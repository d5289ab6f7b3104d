import { nextMove } from "./script.js";

export async function model({ messages, tools }: { messages: object[]; tools: { function: { name: string } }[] }) {
  const results = messages.map(Object).filter(({ role }) => role === "tool");
  const { call, text } = nextMove(
    tools.map((tool) => tool.function.name),
    results.map(({ content }) => content),
  );
  const tool_calls = call && [{ id: call.id, type: "function", function: { name: call.name, arguments: call.json } }];
  return { role: "assistant", content: text, tool_calls };
}
