import { createRequire } from "node:module";
import { join } from "node:path";
import { ensureProgram } from "./programs.mjs";
import { root } from "./run.mjs";

/** Starts the system's Chromium through the live tests' Playwright. */
export function launchChromium() {
  const { chromium } = createRequire(join(root, "test/live/package.json"))("playwright-core");
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? ensureProgram("chromium", { apt: "chromium" }),
    args: ["--disable-gpu", "--disable-quic"],
  });
}
