import { parseDuration } from "../../contract/duration.js";
import { isSet, type LoadedConfig } from "./load.js";
import { type Config, type Tuning, tuning } from "./schema.js";

/** The configuration in force. Read it at the moment of use, and a reload applies at once. */
export class Settings {
  loaded: LoadedConfig;
  readonly #listeners: (() => void)[] = [];

  constructor(private readonly load: () => LoadedConfig) {
    this.loaded = load();
  }

  get config(): Config {
    return this.loaded.config;
  }

  get warnings(): string[] {
    return this.loaded.warnings;
  }

  ms(timing: keyof Config["timings"]): number {
    return parseDuration(this.config.timings[timing]);
  }

  tuning(provider: string): Tuning {
    return this.config.integrations[provider] ?? tuning.parse({});
  }

  /** Only the values that the user has set. */
  userTuning(provider: string): Partial<Tuning> {
    const entries = Object.entries(this.tuning(provider));
    return Object.fromEntries(entries.filter(([key]) => isSet(this.loaded, "integrations", provider, key)));
  }

  /** Throws `config_invalid`, and keeps the old values, if the file is not valid. */
  reload(): void {
    this.loaded = this.load();
    for (const listener of this.#listeners) listener();
  }

  onReload(listener: () => void): void {
    this.#listeners.push(listener);
  }
}
