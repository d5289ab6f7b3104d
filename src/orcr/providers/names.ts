export const providerNames: readonly string[] = ["claude", "codex", "opencode", "pi", "mock"];
