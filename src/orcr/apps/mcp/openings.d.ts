// The build writes this module. For each "<revision of MCP> <method>" it has the real server's result, as JSON.
export declare const OPENINGS: Record<string, string | undefined>;
