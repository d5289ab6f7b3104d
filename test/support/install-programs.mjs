// Runs once before the test files, which start side by side and would otherwise race to install the same program.
import { ensureProgram, ensureSandbox } from "../../scripts/programs.mjs";

export function setup() {
  ensureProgram("tmux", { conda: "tmux", apt: "tmux" });
  ensureProgram("ps", { conda: "procps-ng", apt: "procps" });
  ensureSandbox();
}
