import { isSet, type LoadedConfig } from "../system/config/load.js";
import type { Home } from "../system/home.js";
import { createHerdr } from "./herdr/index.js";
import type { Terminal, TerminalName } from "./terminal.js";
import { createTmux, hasTmux } from "./tmux/index.js";

type CurrentSettings = { readonly loaded: LoadedConfig };

const FACTORIES: Record<TerminalName, (home: Home, settings: CurrentSettings) => Terminal> = {
  tmux: (home) => createTmux({ home: home.root }),
  herdr: (home, settings) => createHerdr({ home: home.root, settings: () => settings.loaded.config.herdr }),
};

function chooseTerminal(loaded: LoadedConfig): TerminalName {
  const { terminal } = loaded.config;
  if (terminal !== "auto") return terminal;
  return isSet(loaded, "herdr") || !hasTmux() ? "herdr" : "tmux";
}

/** The terminals of one home, each made on first use. */
export class Terminals {
  readonly #made = new Map<TerminalName, Terminal>();
  /** The configuration under which the chosen terminal was last found usable. */
  #checked: LoadedConfig | undefined;

  constructor(
    private readonly home: Home,
    private readonly settings: CurrentSettings,
  ) {}

  /** The terminal that new agents start on. */
  get chosen(): TerminalName {
    return chooseTerminal(this.settings.loaded);
  }

  get(name: TerminalName): Terminal {
    const terminal = this.#made.get(name) ?? FACTORIES[name](this.home, this.settings);
    this.#made.set(name, terminal);
    return terminal;
  }

  /** Fails if new agents could not start, so that the caller hears of it before anything is queued. */
  async check(): Promise<void> {
    const { loaded } = this.settings;
    if (this.#checked !== loaded) await this.get(this.chosen).version();
    this.#checked = loaded;
  }
}
