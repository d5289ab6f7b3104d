import { cpSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../support/docs.js";

/** An application with the built package and one version of `ai` installed, as a user would have them. */
export async function install(ai) {
  mkdirSync(join(root, ".scratch"), { recursive: true });
  const folder = mkdtempSync(join(root, ".scratch", `${ai}-`));
  for (const part of ["package.json", "dist/core", "dist/adapters"]) {
    cpSync(join(root, part), join(folder, "node_modules/orpc-agent", part), { recursive: true });
  }
  symlinkSync(join(root, "node_modules", ai), join(folder, "node_modules/ai"));
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  mkdirSync(join(folder, "dist"));
  const entry = join(folder, "dist/index.js");
  writeFileSync(
    entry,
    'export * as ai from "ai"; export * as core from "orpc-agent"; export * from "orpc-agent/ai-sdk";',
  );
  return { folder, ...(await import(entry)) };
}

/** A model that makes one list of calls in each step, and then stops. A step may be a function of the results so far. */
export function scriptedModel(version, steps) {
  const requests = [];
  const results = () => requests.at(-1).prompt.flatMap(({ role, content }) => (role === "tool" ? content : []));
  function respond(request) {
    const step = steps[requests.push(request) - 1] ?? [];
    const calls = typeof step === "function" ? step(results().map(({ output }) => output.value)) : step;
    const content = calls.map(([toolName, input], index) => ({
      type: "tool-call",
      toolCallId: `call_${requests.length}_${index}`,
      toolName,
      input: typeof input === "string" ? input : JSON.stringify(input ?? {}),
    }));
    const reason = content.length > 0 ? "tool-calls" : "stop";
    const isOld = version === "v2";
    const usage = isOld ? {} : { inputTokens: {}, outputTokens: {} };
    return { content, finishReason: isOld ? reason : { unified: reason }, usage, warnings: [] };
  }
  return {
    specificationVersion: version,
    provider: "test",
    modelId: "scripted",
    supportedUrls: {},
    requests,
    outputs: () => results().map(({ output }) => output),
    doGenerate: async (request) => respond(request),
    async doStream(request) {
      const { content, finishReason, usage } = respond(request);
      return { stream: ReadableStream.from([...content, { type: "finish", finishReason, usage }]) };
    },
  };
}
