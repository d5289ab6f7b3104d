/** Carries the runtime's clock on every answer, since the time left must not depend on the browser's. */
export const CLOCK_HEADER = "x-console-now";

/** The first segments of the console's own pages. A host's screens take other names. */
export const OWN_PAGES = ["approvals", "audit", "timeline", "catalogue"];
