import { isSet, type LoadedConfig } from "../config/load.js";
import { environmentError } from "../errors.js";
import type { Home } from "../home.js";
import type { Terminal, TerminalName } from "../terminals/terminal.js";
import { createTmux, hasTmux } from "../terminals/tmux/index.js";

const FACTORIES: Partial<Record<TerminalName, (home: Home, loaded: LoadedConfig) => Terminal>> = {
  tmux: (home) => createTmux({ home: home.root }),
};

export function chooseTerminal(loaded: LoadedConfig): TerminalName {
  const { terminal } = loaded.config;
  if (terminal !== "auto") return terminal;
  return isSet(loaded, "herdr") || (FACTORIES.herdr && !hasTmux()) ? "herdr" : "tmux";
}

/** The terminals of one home, each made on first use. */
export class Terminals {
  readonly #made = new Map<TerminalName, Terminal>();
  readonly #usable = new Set<TerminalName>();

  constructor(
    private readonly home: Home,
    private readonly settings: { readonly loaded: LoadedConfig },
  ) {}

  /** The terminal that new agents start on. */
  get chosen(): TerminalName {
    return chooseTerminal(this.settings.loaded);
  }

  get(name: TerminalName): Terminal {
    const terminal = this.#made.get(name) ?? FACTORIES[name]?.(this.home, this.settings.loaded);
    if (!terminal)
      throw environmentError("terminal_missing", `This orcr cannot use ${name}. Set "terminal" to "tmux".`);
    this.#made.set(name, terminal);
    return terminal;
  }

  /** Fails if new agents could not start, so that the caller hears of it before anything is queued. */
  async check(): Promise<void> {
    const name = this.chosen;
    if (!this.#usable.has(name)) await this.get(name).version();
    this.#usable.add(name);
  }
}
