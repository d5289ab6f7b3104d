/** The caller's own time zone, which a loop gets unless it names one. The server may have started under another. */
export const localZone = (): string | undefined => new Intl.DateTimeFormat().resolvedOptions().timeZone;
