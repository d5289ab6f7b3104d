// The variables that commands in the sandbox are given.
import { join } from "node:path";
import type { Layout } from "./access.js";
import { filesOf, type Policy } from "./policy.js";
import { userHome } from "./secrets.js";

const PROXIES = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"];
const DIRECT = ["NO_PROXY", "no_proxy"];

/** Otherwise a plain `npm test` would raise a request for the registry's host, to look for a newer npm. */
const QUIET = {
  npm_config_update_notifier: "false",
  NO_UPDATE_NOTIFIER: "1",
  PIP_DISABLE_PIP_VERSION_CHECK: "1",
  NEXT_TELEMETRY_DISABLED: "1",
  CHECKPOINT_DISABLE: "1",
  DO_NOT_TRACK: "1",
};

/** Java ignores `TMPDIR`. The user's own options come after the sandbox's. */
export const JAVA_OPTIONS = "JAVA_TOOL_OPTIONS";

/** These keep their outside values under the prefix `OUTER`, for the agents that a command starts. */
export const REPLACED = [...PROXIES, ...DIRECT, JAVA_OPTIONS];
export const OUTER = "ORCR_OUTER_";

export function variablesFor({ dir, places }: Policy, layout: Layout, proxyPort: number): Record<string, string> {
  const { tmp } = filesOf(dir);
  const home = userHome(places);
  const cached = (name: string) => join(places.XDG_CACHE_HOME ?? join(home, ".cache"), name);
  // These tools stop when they cannot write their cache.
  const caches = Object.entries({
    npm_config_cache: places.npm_config_cache ?? places.NPM_CONFIG_CACHE ?? join(home, ".npm"),
    GOCACHE: places.GOCACHE ?? cached("go-build"),
    UV_CACHE_DIR: places.UV_CACHE_DIR ?? cached("uv"),
    CCACHE_DIR: places.CCACHE_DIR ?? cached("ccache"),
  }).filter(([, folder]) => layout.at(folder) !== "write");
  return Object.fromEntries([
    ["ORCR_SANDBOX", dir],
    ["TMPDIR", tmp],
    // Where zsh puts a here-document.
    ["TMPPREFIX", join(tmp, "zsh")],
    [JAVA_OPTIONS, `"-Djava.io.tmpdir=${tmp}"`],
    ["NODE_USE_ENV_PROXY", "1"],
    ...Object.entries(QUIET),
    ...PROXIES.map((name) => [name, `http://127.0.0.1:${proxyPort}`]),
    ...DIRECT.map((name) => [name, "localhost,127.0.0.1,::1,0.0.0.0"]),
    ...caches.map(([name]) => [name, join(tmp, name.toLowerCase())]),
  ]);
}
