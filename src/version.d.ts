/** This package's version. The build writes it, so that a bundled server needs no package.json beside it. */
export const VERSION: string;
