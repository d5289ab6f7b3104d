// The variables that hold credentials, which commands in the sandbox do not get.
import picomatch from "picomatch";
import type { Env } from "../../contract/protocol.js";
import { readProcess } from "../../system/process-table.js";
import { findTree } from "../../system/processes.js";
import { unique } from "./disk.js";
import { isOwnValue, type Policy } from "./policy.js";

const startingWith = (prefixes: string[]) => new RegExp(`^(${prefixes.join("|")})_`, "i");

/** A program that runs in the sandbox whole may need any of these to reach its model. */
const MODELS_AND_CLOUDS = startingWith([
  ...["ANTHROPIC", "CLAUDE", "OPENAI", "CODEX", "GEMINI", "OPENCODE", "COPILOT", "QWEN", "DASHSCOPE", "OPENROUTER"],
  ...["XAI", "GROQ", "MISTRAL", "DEEPSEEK", "CEREBRAS", "TOGETHER", "FIREWORKS", "MOONSHOT", "HF", "HUGGING_FACE"],
  ...["AWS", "GOOGLE", "CLOUDSDK", "AZURE", "ARM", "GH", "GITHUB", "CLOUDFLARE"],
]);
const OTHER_SERVICES = startingWith([
  ...["NPM", "NODE_AUTH", "YARN", "TWINE", "PYPI", "UV", "POETRY", "CARGO", "GEM_HOST", "NUGET", "DOCKER", "DOCKERHUB"],
  ...["GITLAB", "DIGITALOCEAN", "HEROKU", "VERCEL", "NETLIFY", "FLY", "TF_TOKEN", "PULUMI", "VAULT", "OP", "TEMPORAL"],
]);
const CREDENTIAL = /_(API_?KEY|KEY|(AUTH)?TOKEN|SECRET|PASSWORD|CUSTOM_HEADERS)(_|$)|_AUTH$/i;
/** Claude Code takes these from its settings too, so the agent's environment need not have had them. */
const FROM_SETTINGS = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];

export function withheldNames({ mode, digests, state, rules: { hide_env = [], pass_env = [] } }: Policy): string[] {
  if (mode === "bypass") return [];
  const isBuiltIn = (name: string) =>
    CREDENTIAL.test(name) && (OTHER_SERVICES.test(name) || (!state && MODELS_AND_CLOUDS.test(name)));
  const isWithheld = (name: string) =>
    picomatch.isMatch(name, hide_env) || (isBuiltIn(name) && !picomatch.isMatch(name, pass_env));
  const named = hide_env.filter((pattern) => !pattern.includes("*"));
  return unique([...Object.keys(digests), ...FROM_SETTINGS, ...named]).filter(
    (name) => isWithheld(name) && !name.startsWith("ORCR_"),
  );
}

/** For an agent that a command starts. No secret is stored, so they are read from the agent's processes outside. */
export async function withheldVariables(policy: Policy): Promise<Env> {
  const names = withheldNames(policy).filter((name) => name in policy.digests);
  const [mark] = Object.entries(policy.marks ?? {});
  if (names.length === 0 || !mark) return {};
  const processes = (await findTree({ marker: mark.join("=") })).map(({ pid }) => readProcess(pid));
  const values = names.flatMap((name) => processes.map((row) => [name, row?.variable(name)] as const));
  return Object.fromEntries(values.filter(([name, value]) => isOwnValue(policy, name, value)));
}
