// The SDK tells a tool nothing of a user's "no". It does show each run's tools and messages to its telemetry
// integrations, and waits for them, so a tool set that was given no `messages` reads them there.
import * as ai from "ai";
import type { ChatHistory } from "./answers.js";

/** The key under which a tool names who is to hear. A copy of the tool keeps it. */
export const LISTENER = Symbol("orpc-agent listener");

export interface HistoryListener {
  hear(history: ChatHistory): Promise<void>;
}

interface RunStart {
  tools?: Record<string, { [LISTENER]?: HistoryListener } | undefined>;
  messages?: unknown;
  /** Version 6 passes on whichever of the two it was given. */
  prompt?: unknown;
}

async function onStart({ tools, messages, prompt }: RunStart): Promise<void> {
  const history = [messages, prompt].find(Array.isArray) ?? [];
  const listeners = new Set(Object.values(tools ?? {}).map((tool) => tool?.[LISTENER]));
  for (const listener of listeners) await listener?.hear(history);
}

/** By its name in version 7, or in 6. Bundlers refuse to build code that names a missing export outright. */
let register = ["registerTelemetry", "registerTelemetryIntegration"].map((name) => Reflect.get(ai, name)).find(Boolean);

export function listenToRuns(): void {
  register?.({ onStart });
  register = undefined;
}
