import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import type { StructuredToolInterface } from "@langchain/core/tools";
import { nextMove } from "./script.js";

class ScriptedModel extends BaseChatModel {
  offered: string[] = [];

  _llmType() {
    return "scripted";
  }

  bindTools(tools: StructuredToolInterface[]) {
    this.offered = tools.map(({ name }) => name);
    return this;
  }

  async _generate(messages: BaseMessage[]) {
    const results = messages.filter(({ type }) => type === "tool");
    const { call, text = "" } = nextMove(
      this.offered,
      results.map((message) => message.text),
    );
    return { generations: [{ text, message: new AIMessage({ content: text, tool_calls: call ? [call] : [] }) }] };
  }
}

export const model = new ScriptedModel({});
