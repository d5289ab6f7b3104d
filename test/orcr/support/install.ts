import { cpSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";

/** Puts a copy of the package built in `from` at `folder`, in place of what is there, as an install does. */
export function install(from: string, folder: string) {
  rmSync(folder, { recursive: true, force: true });
  for (const name of ["dist", "package.json"]) cpSync(join(from, name), join(folder, name), { recursive: true });
  symlinkSync(join(from, "node_modules"), join(folder, "node_modules"));
}
