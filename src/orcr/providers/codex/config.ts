import { spawn } from "node:child_process";
import { statSync } from "node:fs";
import { readLines } from "../../system/stream-lines.js";
import { WAIT_TIMEOUT } from "../hook-replies.js";
import { type LaunchSpec, ProviderError } from "../provider.js";
import { parseRecord } from "../text.js";
import { type CodexHook, mayRewriteCalls, rewritersAmong, withoutRewrite } from "./own-hooks.js";

const LIST_TIMEOUT_MS = 60_000;

function toml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toml).join(",")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, inner]) => `${JSON.stringify(key)}=${toml(inner)}`)
    .join(",")}}`;
}

/** Settings for one launch, laid over the user's own file. */
export const overrides = (settings: Record<string, unknown>): string[] =>
  Object.entries(settings).flatMap(([key, value]) => (value === undefined ? [] : ["-c", `${key}=${toml(value)}`]));

// The script's path comes from a variable, so that the hooks, and so their hashes, are the same for every agent.
const run = (kind: string, options = {}) => [
  { hooks: [{ type: "command", command: `/bin/sh "$ORCR_HOOK" ${kind}`, ...options }] },
];
const waiting = { timeout: WAIT_TIMEOUT, statusMessage: "Waiting for orcr (see `orcr approval ls`)" };
const HOOKS = {
  "hooks.UserPromptSubmit": run("note"),
  "hooks.SubagentStart": run("note"),
  "hooks.SubagentStop": run("note"),
  "hooks.PreToolUse": run("gate", waiting),
  "hooks.PermissionRequest": run("ask", waiting),
  "hooks.PostToolUse": [{ matcher: "Bash", hooks: [{ type: "command", command: '/bin/sh "$ORCR_HOOK.advice"' }] }],
};

const isOurs = ({ source }: CodexHook) => source === "sessionFlags";

/** Puts one request to Codex, once it is given `settings`. With no `result`, `complaint` may say why. */
export async function askCodex<Result>(
  bin: string,
  { env, cwd, trust }: LaunchSpec,
  request: { method: string; params: object },
  settings: object = {},
): Promise<{ result?: Result; complaint: string }> {
  const projects = trust ? { [cwd]: { trust_level: "trusted" } } : undefined;
  const args = ["app-server", ...overrides({ "features.hooks": true, projects, ...settings })];
  const server = spawn(bin, args, { env, cwd, timeout: LIST_TIMEOUT_MS });
  let complaint = "";
  server.on("error", (error) => (complaint += error.message));
  server.stderr.on("data", (text) => (complaint += text));
  const requests = [
    { id: 1, method: "initialize", params: { clientInfo: { name: "orcr", version: "1" } } },
    { method: "initialized" },
    { id: 2, ...request },
  ];
  server.stdin.on("error", () => {}).write(requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
  try {
    const result = await new Promise<Result | undefined>((resolve) => {
      readLines(server.stdout, (line) => {
        const answer = parseRecord<{ id: number; result: Result }>(line);
        if (answer.id === 2) resolve(answer.result);
      });
      server.stdout.on("close", () => resolve(undefined));
    });
    return { result, complaint };
  } finally {
    server.stdin.end();
    server.kill();
  }
}

/** Every hook that Codex finds, once it is given `settings`. */
async function listHooks(bin: string, spec: LaunchSpec, settings: object): Promise<CodexHook[]> {
  const request = { method: "hooks/list", params: { cwds: [spec.cwd] } };
  const { result, complaint } = await askCodex<{ data: { hooks: CodexHook[] }[] }>(bin, spec, request, settings);
  const hooks = result?.data[0]?.hooks ?? [];
  if (hooks.filter(isOurs).length >= Object.keys(HOOKS).length) return hooks;
  const message = `Codex did not accept orcr's hooks, so it cannot be governed. Update it, and check its config.toml.`;
  throw new ProviderError("unsupported", `${message}\n${complaint.slice(-1000)}`.trim());
}

/** Codex runs only the hooks whose hashes are trusted, and only Codex can work them out. */
const trusting = (hooks: CodexHook[]) =>
  Object.fromEntries(hooks.filter(isOurs).map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));

const listings = new Map<string, Promise<CodexHook[]>>();

/** Sets orcr's hooks and trusts them alone: the flag that skips the review would run the user's untrusted ones too. */
export async function hookFlags(bin: string, spec: LaunchSpec): Promise<string[]> {
  const rewriters = mayRewriteCalls(spec) ? rewritersAmong(await listHooks(bin, spec, HOOKS)) : [];
  const copies = rewriters.map((hook) => withoutRewrite(hook, spec));
  const hooks = { ...HOOKS, "hooks.PreToolUse": [...HOOKS["hooks.PreToolUse"], ...copies] };
  const key = JSON.stringify([bin, statSync(bin).ctimeMs, hooks]);
  const listing = listings.get(key) ?? listHooks(bin, spec, hooks);
  listings.set(key, listing);
  listing.catch(() => listings.delete(key));
  const switchedOff = Object.fromEntries(rewriters.map((hook) => [hook.key, { enabled: false }]));
  return overrides({ ...hooks, "hooks.state": { ...trusting(await listing), ...switchedOff } });
}
