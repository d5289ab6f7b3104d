import { execFile } from "node:child_process";
import { join } from "node:path";
import type { Decision } from "../contract/tool-call.js";

/**
 * Asks whether the commands of the launch in `dir` may reach `host`, given as `name:port`. It goes through the launch's
 * hook, so it can be asked from any process, and it waits for a server that is away.
 */
export function askForHost(dir: string, host: string, signal?: AbortSignal): Promise<Decision> {
  return new Promise((resolve) => {
    const hook = execFile("/bin/sh", [join(dir, "hook.sh"), "host"], { signal }, (error, reply) =>
      resolve(error ? { allow: false, reason: "orcr could not check this host." } : JSON.parse(reply)),
    );
    hook.stdin?.on("error", () => {}).end(JSON.stringify({ hook_event_name: "HostRequest", tool_input: { host } }));
  });
}
