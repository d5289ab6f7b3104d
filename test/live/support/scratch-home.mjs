// A home and an environment built from nothing, in which the real agent programs talk only to the mock model.
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { node22 } from "./node22.mjs";

const programs = fileURLToPath(new URL("../node_modules/.bin", import.meta.url));

const claudeSwitches = [
  "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
  "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
  "DISABLE_TELEMETRY",
  "DISABLE_ERROR_REPORTING",
  "DISABLE_AUTOUPDATER",
  // Claude Code refuses bypass mode to root, as whom containers run, unless it is told that it is in one.
  "IS_SANDBOX",
];

const codexConfig = (url, trusted) => `
model = "gpt-6-sol"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features.plugins = false
# Its sandbox puts an empty .git in each writable folder, and a forced kill leaves that behind.
sandbox_workspace_write.exclude_slash_tmp = true
[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_MODEL_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
${trusted.map((folder) => `[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"`).join("\n")}
`;

/**
 * Fills `home` for every agent program, and gives the whole environment to run them with. The folders in `trusted`
 * raise no trust dialog.
 */
export function scratchHome(home, model, { trusted = [] } = {}) {
  function write(path, content) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), typeof content === "string" ? content : JSON.stringify(content));
  }
  const baseUrl = `${model.url}/v1`;
  write(".claude.json", {
    hasCompletedOnboarding: true,
    projects: Object.fromEntries(trusted.map((folder) => [folder, { hasTrustDialogAccepted: true }])),
  });
  write(".codex/config.toml", codexConfig(model.url, trusted));
  write(".config/opencode/opencode.json", {
    autoupdate: false,
    share: "disabled",
    model: "mock/scripted",
    enabled_providers: ["mock"],
    provider: {
      mock: {
        npm: "@ai-sdk/openai-compatible",
        options: { baseURL: baseUrl, apiKey: "mock" },
        models: { scripted: {} },
      },
    },
  });
  write(".pi/agent/models.json", {
    providers: { mock: { baseUrl, api: "openai-completions", apiKey: "mock", models: [{ id: "scripted" }] } },
  });
  write(".pi/agent/settings.json", {
    defaultProvider: "mock",
    defaultModel: "scripted",
    retry: { maxRetries: 1, baseDelayMs: 100, provider: { maxRetries: 0 } },
  });
  write("bin/pi", `#!/bin/sh\nexec '${node22()}' '${programs}/pi' "$@"\n`);
  chmodSync(join(home, "bin/pi"), 0o755);
  const quiet = { privacy: { usageStatisticsEnabled: false }, telemetry: { enabled: false } };
  const general = { enableAutoUpdate: false, enableAutoUpdateNotification: false };
  write(".gemini/settings.json", {
    ...quiet,
    general: { ...general, maxAttempts: 1 },
    security: { auth: { selectedType: "gemini-api-key" } },
  });
  write(".gemini/trustedFolders.json", Object.fromEntries(trusted.map((folder) => [folder, "TRUST_FOLDER"])));
  write(".qwen/settings.json", {
    ...quiet,
    general,
    // In a file of its own, since Codex and pi would read these variables too.
    env: { OPENAI_API_KEY: "mock", OPENAI_BASE_URL: baseUrl, OPENAI_MODEL: "scripted" },
    model: { generationConfig: { maxRetries: 0 } },
    security: { auth: { selectedType: "openai" } },
  });
  return {
    HOME: home,
    PATH: [join(home, "bin"), programs, dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_AUTH_TOKEN: "mock",
    CLAUDE_CODE_MAX_RETRIES: "1",
    ...Object.fromEntries(claudeSwitches.map((name) => [name, "1"])),
    MOCK_MODEL_KEY: "mock",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    npm_config_offline: "true",
    PI_OFFLINE: "1",
    GEMINI_API_KEY: "mock",
    GOOGLE_GEMINI_BASE_URL: model.url,
    COPILOT_PROVIDER_BASE_URL: baseUrl,
    COPILOT_MODEL: "scripted",
    COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false",
    QWEN_CODE_DISABLE_PRECONNECT: "1",
  };
}
