import { claude } from "./claude/driver.js";
import { codex } from "./codex/driver.js";
import type { Driver } from "./driver.js";
import { mock } from "./mock/driver.js";
import { opencode } from "./opencode/driver.js";
import { pi } from "./pi/driver.js";

/** Every provider that is built in. A new one is a folder, and a name here. */
export const builtIn: readonly Driver[] = [claude, codex, opencode, pi, mock];
