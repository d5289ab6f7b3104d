export const SURFACES = ["direct", "aiSdk", "mcp", "workflow", "test"] as const;
export const SIDE_EFFECTS = ["none", "read", "write", "destructive", "external"] as const;
export const RISKS = ["low", "medium", "high", "critical"] as const;

export type Surface = (typeof SURFACES)[number];
export type SideEffect = (typeof SIDE_EFFECTS)[number];
export type Risk = (typeof RISKS)[number];
