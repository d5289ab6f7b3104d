import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../system/markers.js";
import { flag, homeOf } from "../text.js";
import type { AcpProgram } from "./program.js";

const folderOf = (env: Environment) => join(env.GEMINI_CLI_HOME || homeOf(env), ".gemini");

const GATED_TOOLS = [
  "run_shell_command",
  "write_file",
  "replace",
  "read_file",
  "web_fetch",
  "google_web_search",
  "mcp_*",
];

/** Makes it ask whatever the user's own policies allow. That would outrank their deny rules too, so those are repeated. */
function policy(env: Environment): string {
  const folder = join(folderOf(env), "policies");
  const files = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".toml")) : [];
  const denials = files
    .flatMap((name) => readFileSync(join(folder, name), "utf8").split(/^(?=\s*\[\[)/m))
    .filter((rule) => /^\s*decision\s*=\s*["']deny["']/m.test(rule));
  const asking = `[[rule]]\ntoolName = ${JSON.stringify(GATED_TOOLS)}\ndecision = "ask_user"\npriority = 0\n`;
  return [...denials, asking].join("\n");
}

export const gemini: AcpProgram = {
  name: "gemini",
  program: "gemini",
  acp: ["--acp"],
  install: "npm install -g @google/gemini-cli",
  testedVersion: "0.72.0",
  runsAs: /(^|\/)gemini$|\/gemini-cli\/bundle\/gemini\.js$/,
  skillFolder: (env) => join(folderOf(env), "skills"),
  hosts: [
    ...["generativelanguage.googleapis.com", "cloudcode-pa.googleapis.com", "aiplatform.googleapis.com"],
    ...["oauth2.googleapis.com", "www.googleapis.com"],
  ],
  baseUrl: { variables: ["GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL"], files: [".env"] },
  state: (env) => [folderOf(env)],
  settings: [
    ...["settings.json", "trustedFolders.json", ".env", "GEMINI.md"],
    ...["policies/", "extensions/", "commands/", "skills/", "agents/", "hooks/", "tmp/bin/"],
  ],
  asksFirst: true,
  quirks: {
    commandMarks: "/$",
    commandInTitle: true,
    countsThoughtApart: true,
    statisticsHosts: ["play.googleapis.com"],
  },
  setUp: ({ env, model, trust, dataDir }, file) => ({
    args: [
      ...["--approval-mode", "default", "--admin-policy", file("policy.toml", policy(env))],
      ...["--include-directories", dataDir, ...flag("--model", model), ...(trust ? ["--skip-trust"] : [])],
    ],
    takes: ["model"],
  }),
};
