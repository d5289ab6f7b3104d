import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { homeOf, parseRecord } from "../text.js";

type Variables = Readonly<Record<string, string | undefined>>;

interface Settings {
  retry: { enabled?: boolean; maxRetries?: number; baseDelayMs?: number };
}

export const piFolder = (env: Variables): string => env.PI_CODING_AGENT_DIR || join(homeOf(env), ".pi", "agent");

/** How long pi may wait before trying again after this many failures in a row. It tells extensions nothing of that. */
export function retryDelayMs(failures: number, cwd: string): number | undefined {
  const [user, project] = [piFolder(process.env), join(cwd, ".pi")]
    .map((folder) => join(folder, "settings.json"))
    .map((file) => (existsSync(file) ? parseRecord<Settings>(readFileSync(file, "utf8")).retry : undefined));
  const { enabled = true, maxRetries = 3, baseDelayMs = 2000 } = { ...user, ...project };
  return enabled && failures <= maxRetries ? baseDelayMs * 2 ** (failures - 1) : undefined;
}
