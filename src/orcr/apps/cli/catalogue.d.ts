// The build writes this module from the files in `commands/`, so that running one command loads no other.
export declare const CATALOGUE: Record<string, { summary: string; file: string; exported: string }>;
