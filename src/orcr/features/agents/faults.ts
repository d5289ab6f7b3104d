import { environmentError, invalidRequest, OrcrError } from "../../contract/errors.js";
import { getProvider, providerNames } from "../../providers/index.js";
import { type Provider, ProviderError } from "../../providers/provider.js";
import { type Config, providersIn } from "../../system/config/schema.js";
import { TerminalError } from "../../terminals/terminal.js";
import type { AgentRecord } from "./record.js";

/** A provider's or terminal's failure under orcr's own code. Anything else comes back as it is. */
export function asOrcrError(error: unknown): unknown {
  if (error instanceof ProviderError) {
    if (error.fault === "unsupported") return invalidRequest(error.message);
    return new OrcrError(error.fault === "integration_missing" ? error.fault : "server_error", error.message);
  }
  if (!(error instanceof TerminalError)) return error;
  if (error.fault === "pane_gone" || error.fault === "failed") return new OrcrError("server_error", error.message);
  return environmentError(error.fault, error.message);
}

/** The provider that `config` gives that name. */
export function providerNamed(name: string, config: Config): Provider {
  const provider = getProvider(name, config.defaults.providers[name]);
  if (provider) return provider;
  const choices = `Use one of: ${providersIn(config, providerNames).join(", ")}.`;
  const message = `There is no provider "${name}". ${choices} Any program that speaks ACP can be added at defaults.providers.${name}.acp.`;
  throw new OrcrError("integration_missing", message, { provider: name });
}

/** An agent keeps the provider that it was admitted with, whatever becomes of the configuration. */
export const providerOfAgent = ({ provider, launch }: AgentRecord, config: Config): Provider =>
  getProvider(provider, launch.acp) ?? providerNamed(provider, config);
