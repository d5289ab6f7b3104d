import { claude } from "./claude/driver.js";
import { codex } from "./codex/driver.js";
import type { Driver } from "./driver.js";
import { mock } from "./mock/driver.js";
import { opencode } from "./opencode/driver.js";
import { pi } from "./pi/driver.js";

export const drivers: readonly Driver[] = [claude, codex, opencode, pi, mock];
