// The keys that orcr presses keep their usual meaning, whatever the user has bound. Codex refuses to start if a key
// has two meanings, so an action that had one of those keys is given the user's own key in exchange.
import { plainSpelling } from "../key-names.js";
import type { LaunchSpec } from "../provider.js";
import { askCodex, overrides } from "./config.js";
import { settingsMention } from "./own-settings.js";

/** Keys, by the place where they work and then by action. */
type Keymap = Partial<Record<string, Partial<Record<string, string | string[] | null>> | null>>;

/** The places whose keys work in the input box. */
const PLACES = ["global", "chat", "composer", "editor"];
const NEEDED = { "tui.keymap.composer.submit": "enter", "tui.keymap.chat.interrupt_turn": "esc" };

function exchanges(own: Keymap): Record<string, string[]> {
  const freed: Partial<Record<string, string | string[]>> = {
    enter: own.composer?.submit ?? own.global?.submit ?? [],
    escape: own.chat?.interrupt_turn ?? [],
  };
  const isNeeded = (key: string) => freed[plainSpelling(key)] !== undefined;
  const exchange = (key: string) => [freed[plainSpelling(key)] ?? key].flat().filter((other) => !isNeeded(other));
  const changed = PLACES.flatMap((place) =>
    Object.entries(own[place] ?? {}).flatMap(([action, bound]) => {
      const keys = [bound ?? []].flat();
      return keys.some(isNeeded) ? [[`tui.keymap.${place}.${action}`, keys.flatMap(exchange)]] : [];
    }),
  );
  return Object.fromEntries(changed);
}

export async function keyFlags(bin: string, spec: LaunchSpec): Promise<string[]> {
  if (!settingsMention(spec, /keymap/)) return overrides(NEEDED);
  const request = { method: "config/read", params: { cwd: spec.cwd } };
  const { result } = await askCodex<{ config: { tui?: { keymap?: Keymap } } }>(bin, spec, request);
  return overrides({ ...exchanges(result?.config.tui?.keymap ?? {}), ...NEEDED });
}
