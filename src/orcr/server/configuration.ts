import type { Env } from "../contract/protocol.js";
import { literalWords } from "../permissions/shell.js";
import { providerNames } from "../providers/index.js";
import { loadConfig } from "../system/config/load.js";
import type { Vocabulary } from "../system/config/schema.js";
import type { Home } from "../system/home.js";

export const VOCABULARY: Vocabulary = {
  providers: providerNames,
  isPlainCommand: (text) => literalWords(text) !== undefined,
};

/** The home's configuration. Throws `config_invalid`. */
export const readConfig = (home: Home, env: Env) => loadConfig(home, env, VOCABULARY);
