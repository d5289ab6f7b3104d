import { environmentError, invalidRequest, OrcrError } from "../../contract/errors.js";
import { getProvider, providerNames } from "../../providers/index.js";
import { type Provider, ProviderError } from "../../providers/provider.js";
import { TerminalError } from "../../terminals/terminal.js";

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

export function providerNamed(name: string): Provider {
  const provider = getProvider(name);
  if (provider) return provider;
  const message = `There is no provider "${name}". Use one of: ${providerNames.join(", ")}.`;
  throw new OrcrError("integration_missing", message, { provider: name });
}
