// An ordinary AI SDK chat, whose messages the server keeps.
import { EventEmitter } from "node:events";
import { join } from "node:path";
import { convertToModelMessages, isStepCount, streamText, type ToolSet, type UIMessage } from "ai";
import type { Actor } from "orpc-agent";
import { documentsIn } from "./documents.js";
import { model } from "./model.js";
import { data } from "./settings.js";

export interface Chat {
  id: string;
  actor: Actor;
}

export function createChats(toolsFor: (chat: Chat) => Promise<ToolSet>) {
  const saved = documentsIn<UIMessage[]>(join(data, "chats"));
  const changes = new EventEmitter().setMaxListeners(0);
  const turns = new Map<string, Promise<unknown>>();
  const messagesOf = (id: string) => saved.get(id) ?? [];

  /** One reply at a time in each chat, or two would each save a history without the other. */
  function inTurn<T>(id: string, work: () => Promise<T>): Promise<T> {
    const turn = (turns.get(id) ?? Promise.resolve()).then(work, work);
    turns.set(id, turn);
    return turn;
  }

  /** Has the model reply to `messages`, and saves the result. `show` gets the reply as it comes. */
  async function reply(chat: Chat, messages: UIMessage[], show?: (response: Response) => void): Promise<void> {
    const tools = await toolsFor(chat);
    const history = await convertToModelMessages(messages, { tools, ignoreIncompleteToolCalls: true });
    const result = streamText({ model, tools, messages: history, stopWhen: isStepCount(8) });
    let ended = messages;
    const response = result.toUIMessageStreamResponse({
      originalMessages: messages,
      generateMessageId: () => crypto.randomUUID(),
      onFinish: (end) => {
        ended = end.messages;
      },
    });
    show?.(response.clone());
    await response.arrayBuffer();
    // This throws if the model could not be reached. News is then not saved, and its hook is called again.
    if (!show) await result.steps;
    changes.emit(`chat ${chat.id}`, saved.set(chat.id, ended));
  }

  return {
    /** Takes a message from the page: a new one, or an earlier one with the user's answer to an approval in it. */
    receive: (chat: Chat, message: UIMessage) =>
      new Promise<Response>((resolve, reject) => {
        const others = () => messagesOf(chat.id).filter(({ id }) => id !== message.id);
        inTurn(chat.id, () => reply(chat, [...others(), message], resolve)).catch(reject);
      }),

    /** Adds a message of the server's own, once. */
    add: (chat: Chat, message: UIMessage) =>
      inTurn(chat.id, async () => {
        const messages = messagesOf(chat.id);
        if (!messages.some(({ id }) => id === message.id)) await reply(chat, [...messages, message]);
      }),

    /** Gives the messages now and after each change, until the function returned is called. */
    watch(id: string, listener: (messages: UIMessage[]) => void): () => void {
      listener(messagesOf(id));
      changes.on(`chat ${id}`, listener);
      return () => void changes.off(`chat ${id}`, listener);
    },
  };
}
