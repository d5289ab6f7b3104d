import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

function isInstalled(name: string): boolean {
  try {
    return Boolean(require.resolve(name));
  } catch {
    return false;
  }
}

/** Loads optional `@temporalio` packages, or throws the line that installs them. A static import could say nothing. */
export function loadPeers<Modules extends unknown[]>(user: string, names: string[]): Modules {
  const packages = names.map((name) => `@temporalio/${name}`);
  const missing = packages.filter((name) => !isInstalled(name));
  if (missing.length === 0) return packages.map((name) => require(name)) as Modules;
  throw new Error(`${user} needs Temporal's SDK. Install it beside orpc-agent: npm install ${missing.join(" ")}`);
}
