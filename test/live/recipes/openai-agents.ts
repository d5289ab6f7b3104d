import { type Model, setTracingDisabled, Usage } from "@openai/agents";
import { nextMove } from "./script.js";

setTracingDisabled(true);

export const model: Model = {
  async getResponse({ input, tools }) {
    const results = [input]
      .flat()
      .map(Object)
      .filter(({ type }) => type === "function_call_result");
    const { call, text = "" } = nextMove(
      tools.map(({ name }) => name),
      results.map(({ output }) => output.text),
    );
    return {
      usage: new Usage(),
      output: [
        call
          ? { type: "function_call", callId: call.id, name: call.name, arguments: call.json }
          : { type: "message", role: "assistant", status: "completed", content: [{ type: "output_text", text }] },
      ],
    };
  },
  getStreamedResponse() {
    throw new Error("The recipe does not stream.");
  },
};
