import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const patience = { testTimeout: 60_000, hookTimeout: 60_000, expect: { poll: { timeout: 30_000 } } };

/** Tests import the built package by name, and Node loads it as it would for a user. */
export const common = { ...patience, server: { deps: { external: [/\/dist\//] } } };

export default defineConfig({
  test: {
    // Most tests wait on other processes, each in a home of its own, so more files run at once than there are cores.
    maxWorkers: availableParallelism() * 2,
    globalSetup: "test/support/install-programs.mjs",
    projects: [
      {
        test: {
          ...common,
          name: "all",
          include: ["test/**/*.test.ts"],
          exclude: ["test/live/**", "test/install/**", "test/orpc2/**", "**/node_modules/**"],
        },
      },
      {
        // Here Vite loads the built package, so that its imports of oRPC are redirected too.
        resolve: { alias: { "@orpc/server": "orpc2", "@orpc/contract": "orpc2-contract" } },
        test: { ...patience, name: "oRPC 2", include: ["test/runtime/**/*.test.ts", "test/orpc2/**/*.test.ts"] },
      },
    ],
  },
});
