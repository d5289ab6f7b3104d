// The fleet's screens, from apps/console. scripts/bundle-console.mjs writes this module.
export const script: string;
export const styles: string;
