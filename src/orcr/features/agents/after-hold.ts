import type { Verdict } from "../../permissions/decide.js";
import type { Agents } from "./agents.js";

const DROPPED: Verdict = { say: "refuse", by: "held", why: "The turn ended while this call waited." };

/**
 * Resolves once the agent is not held, with a refusal if its turn has ended meanwhile. A model makes no request while
 * its tool call waits, so this pauses a turn and loses none of it.
 */
export async function afterHold(agents: Agents, uuid: string): Promise<Verdict | undefined> {
  const { roster } = agents;
  agents.applyHolds(uuid);
  const { held, life } = roster.get(uuid);
  if (!held) return undefined;
  return new Promise((resolve) => {
    const unlisten = roster.listen((changed) => {
      if (changed !== uuid) return;
      const now = roster.get(uuid);
      const isOpen = now.life.phase === "live" && now.life.turn === life.turn;
      if (now.held && isOpen) return;
      unlisten();
      resolve(isOpen ? undefined : DROPPED);
    });
  });
}
