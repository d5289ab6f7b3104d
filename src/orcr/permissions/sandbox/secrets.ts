// The credentials that no sandboxed command reads.
import { homedir, userInfo } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import type { Env } from "../../contract/protocol.js";
import { isWithin } from "../../system/files.js";
import { expandHome } from "../../system/home.js";
import { attempt, resolved } from "./disk.js";

const IN_HOME = [
  ...[".ssh", ".gnupg", ".netrc", ".git-credentials", ".password-store", ".pgpass", ".my.cnf", ".vault-token"],
  ...["Library/Keychains", ".aws", ".azure", ".kube", ".oci", ".boto", ".s3cfg", ".fly/config.yml", ".orcr"],
  ...[".terraformrc", ".terraform.d/credentials.tfrc.json", ".pulumi/credentials.json", ".databrickscfg"],
  ...[".docker/config.json", ".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", ".pypirc", ".gem/credentials"],
  ...[".cargo/credentials", ".cargo/credentials.toml", ".m2/settings.xml", ".gradle/gradle.properties"],
  ...[".composer/auth.json", ".nuget/NuGet/NuGet.Config", ".cache/huggingface/token"],
  ...[".cache/huggingface/stored_tokens", ".m2/settings-security.xml", ".ivy2/.credentials", ".sbt/.credentials"],
  ...[".hex/hex.config", ".gsutil", ".aliyun"],
  ...[".claude.json", ".claude.json.backup"],
];
const IN_CONFIG = [
  ...["gcloud", "gh", "hub", "glab-cli", "doctl", "op", "rclone", "sops", "git/credentials", "github-copilot"],
  ...["containers/auth.json", "helm/registry", "pypoetry/auth.toml", "composer/auth.json", "pnpm/rc", "goose"],
  ...["opencode/opencode.json", "opencode/opencode.jsonc", "temporalio", "anthropic", ".wrangler"],
  ...["hcloud", "scw", "netlify", "configstore/firebase-tools.json", "dart/pub-credentials.json"],
];
const IN_DATA = ["keyrings", "python_keyring", "gem/credentials", "uv/credentials", "com.vercel.cli"];
const NAMED_BY = [
  ...["GNUPGHOME", "KUBECONFIG", "GH_CONFIG_DIR", "CLOUDSDK_CONFIG", "AZURE_CONFIG_DIR", "DOCKER_CONFIG"],
  ...["AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE"],
  ...["GOOGLE_APPLICATION_CREDENTIALS", "NPM_CONFIG_USERCONFIG", "npm_config_userconfig"],
];
/**
 * What an agent program keeps beside its login and its commands need: tools, skills, and saved output. Codex's
 * `shell_snapshots` is not among them, because it holds the whole environment.
 */
const SHARED = [
  ...["bin", "local", "packages", "tmp", "shell-snapshots", "skills", "plugins", "plans"],
  ...["projects", "tool-output", "worktrees", "CLAUDE.md", "AGENTS.md"],
];

export const userHome = (env: Env): string => env.HOME || homedir();
export const configHome = (env: Env): string => env.XDG_CONFIG_HOME || join(userHome(env), ".config");
const dataHome = (env: Env): string => env.XDG_DATA_HOME || join(userHome(env), ".local/share");

/** The paths that some variables name. One may hold a list. */
export const pathsNamedBy = (names: string[], env: Env): string[] =>
  names.flatMap((name) => env[name]?.split(delimiter) ?? []).filter((path) => isAbsolute(path));

/** Hidden whole: a program replaces its login file when it renews it, and a cover on the old file would be lost. */
export const programFolders = (env: Env): string[] => [
  ...[".claude", ".codex", ".pi/agent", ".gemini", ".qwen", ".copilot"].map((name) => join(userHome(env), name)),
  join(dataHome(env), "opencode"),
  ...pathsNamedBy(["CLAUDE_CONFIG_DIR", "CODEX_HOME", "PI_CODING_AGENT_DIR", "COPILOT_HOME", "QWEN_HOME"], env),
  ...pathsNamedBy(["GEMINI_CLI_HOME"], env).map((home) => join(home, ".gemini")),
];

/** `shared` lies within `hidden`, and is readable all the same. `logins` is the `state` of the configured programs. */
export function secretsOf(env: Env, logins: string[] = []): { hidden: string[]; shared: string[] } {
  const given = secretsIn(env, logins);
  // An agent that was given another `HOME` can still find the account's own.
  const HOME = attempt(() => userInfo().homedir);
  if (!HOME || HOME === userHome(env)) return given;
  const own = secretsIn({ HOME }, logins);
  return { hidden: [...given.hidden, ...own.hidden], shared: [...given.shared, ...own.shared] };
}

function secretsIn(env: Env, logins: string[]) {
  const configured = logins.map((path) => expandHome(path, env));
  const programs = [...programFolders(env), ...configured].map((folder) => resolved(folder));
  const credentials = [
    ...IN_HOME.map((name) => join(userHome(env), name)),
    ...IN_CONFIG.map((name) => join(configHome(env), name)),
    ...pathsNamedBy(["CARGO_HOME"], env).map((folder) => join(folder, "credentials.toml")),
    ...pathsNamedBy(NAMED_BY, env),
    ...IN_DATA.map((name) => join(dataHome(env), name)),
    ...["/run/secrets", "/etc/shadow"],
  ];
  return {
    hidden: [...credentials.map((path) => resolved(path)), ...programs],
    shared: programs.flatMap((folder) => SHARED.map((name) => join(folder, name))),
  };
}

/** Whether a real path is one of the built-in secrets. A folder of the agent's that lies within one is not. */
export function isSecret(path: string, { folders, env }: { folders: string[]; env: Env }, logins?: string[]): boolean {
  const { hidden, shared } = secretsOf(env, logins);
  const open = [...shared, ...folders].filter((folder) => isWithin(folder, path));
  return hidden.some((secret) => isWithin(secret, path) && !open.some((folder) => folder.length > secret.length));
}
