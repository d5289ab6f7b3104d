// `--trust`, kept in the launch's folder for whichever server, or plug-in, meets the program's trust dialog.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const markTrusted = (dir: string): void => writeFileSync(join(dir, "trusted"), "");

export const isTrusted = (dir: string): boolean => existsSync(join(dir, "trusted"));
