import { isOutcomeUnknown, proxyCapabilities } from "orpc-agent/temporal/workflow";

const RICH = () => ({
  at: new Date(86_400_000),
  cents: 2n ** 70n,
  tags: new Set(["a"]),
  map: new Map([[1, undefined]]),
  bytes: new Uint8Array([0, 255]),
});

/** Makes one call, and says how it ended. */
export async function call(id, input, options = {}, callOptions = {}) {
  const { invoke } = proxyCapabilities({
    caller: "customer_1",
    recheckEvery: "1h",
    ...options,
  });
  try {
    const output = await invoke(id, input === "@large" ? "x".repeat(3_000_000) : input, callOptions);
    return { output: output instanceof Uint8Array ? [...output] : output };
  } catch (error) {
    return { code: error.type ?? error.cause?.name, message: error.message, unknown: isOutcomeUnknown(error) };
  }
}

export async function rich(id) {
  const { at, cents, tags, map, bytes } = await proxyCapabilities({ caller: "customer_1", recheckEvery: "1h" }).invoke(
    id,
    RICH(),
  );
  return [at.toISOString(), String(cents + 1n), tags.has("a"), map.has(1), [...bytes]];
}
