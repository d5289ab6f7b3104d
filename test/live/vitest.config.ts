import { defineConfig } from "vitest/config";
import { common } from "../../vitest.config.js";

export default defineConfig({
  test: {
    ...common,
    include: ["test/live/**/*.test.ts"],
    exclude: ["**/node_modules/**"],
    testTimeout: 180_000,
    hookTimeout: 300_000,
    // Real agent programs, browsers and servers are heavy; side by side they starve each other.
    fileParallelism: false,
  },
});
