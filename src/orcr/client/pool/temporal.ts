// The connection to Temporal, as its own client configuration describes it.
import type * as ClientSdk from "@temporalio/client";
import type * as EnvConfig from "@temporalio/envconfig";
import { loadPeers } from "../../../adapters/temporal/peers.js";
import { environmentError, messageOf, OrcrError } from "../../contract/errors.js";
import type { Env } from "../../contract/protocol.js";

const CONNECT_MS = 3000;
const CALL_MS = 30_000;

export function loadSdk<Modules extends unknown[]>(names: string[]): Modules {
  try {
    return loadPeers<Modules>("A pool", names);
  } catch (error) {
    throw environmentError("temporal_missing", messageOf(error));
  }
}

/** `TEMPORAL_ADDRESS` and the rest, over the profile in `temporal.toml`. */
export function loadSettings(env: Env) {
  const [, config] = loadSdk<[unknown, typeof EnvConfig]>(["client", "envconfig"]);
  try {
    const { connectionOptions, namespace } = config.loadClientConnectConfig({
      overrideEnvVars: env as Record<string, string>,
    });
    const address = connectionOptions.address || "localhost:7233";
    return { namespace: namespace || "default", options: { ...connectionOptions, address } };
  } catch (error) {
    throw environmentError("config_invalid", `Temporal's client configuration is not valid: ${messageOf(error)}`);
  }
}

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}

export function unreachable(address: string, error: unknown): OrcrError {
  const message = `Temporal at ${address} cannot be used: ${messageOf(rootCause(error)).trim().replace(/\.$/, "")}. Check TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE.`;
  return environmentError("temporal_unreachable", message, { address });
}

export const hasCause = (error: unknown, cause: string): error is OrcrError =>
  error instanceof OrcrError && error.details.cause === cause;

export interface Temporal {
  sdk: typeof ClientSdk;
  /** Runs `work` within a deadline or, if it may last, until `signal`. Temporal's own errors come out as orcr's. */
  use<Result>(work: (client: ClientSdk.Client) => Promise<Result>, signal?: AbortSignal): Promise<Result>;
  close(): Promise<void>;
}

export async function connect(env: Env): Promise<Temporal> {
  const { namespace, options } = loadSettings(env);
  const [sdk] = loadSdk<[typeof ClientSdk]>(["client"]);
  // The SDK's own ten tries would take a quarter of a minute to report an outage.
  const interceptors = [sdk.makeGrpcRetryInterceptor(sdk.defaultGrpcRetryOptions({ maxAttempts: 6 }))];
  const connection = sdk.Connection.lazy({ ...options, interceptors, connectTimeout: CONNECT_MS });
  await connection.ensureConnected().catch(async (error) => {
    await connection.close();
    throw unreachable(options.address, error);
  });
  const client = new sdk.Client({ connection, namespace });
  return {
    sdk,
    async use(work, signal) {
      try {
        const run = () => work(client);
        // The SDK leaves a listener on its signal for every call, so it gets one that does not last.
        const own = signal && AbortSignal.any([signal]);
        return await (own ? client.withAbortSignal(own, run) : client.withDeadline(Date.now() + CALL_MS, run));
      } catch (error) {
        signal?.throwIfAborted();
        throw error instanceof OrcrError ? error : unreachable(options.address, error);
      }
    },
    close: () => connection.close(),
  };
}
