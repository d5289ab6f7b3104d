import { copilot } from "./acp/copilot.js";
import { gemini } from "./acp/gemini.js";
import type { AcpProgram } from "./acp/program.js";
import { qwen } from "./acp/qwen.js";
import { claude } from "./claude/driver.js";
import { codex } from "./codex/driver.js";
import type { Driver } from "./driver.js";
import { mock } from "./mock/driver.js";
import { opencode } from "./opencode/driver.js";
import { pi } from "./pi/driver.js";

/** Every provider that is built in. A new one is a file or a folder, and a name here. */
export const builtIn: readonly (Driver | AcpProgram)[] = [claude, codex, opencode, pi, gemini, copilot, qwen, mock];
