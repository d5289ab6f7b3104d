import { readConfig } from "../../server/configuration.js";
import type { Client } from "../client.js";
export const showConfig = ({ home, env }: Client) => readConfig(home, env);

export const checkConfig = ({ home, env }: Client) => ({
  file: home.config,
  valid: true as const,
  warnings: readConfig(home, env).warnings,
});
