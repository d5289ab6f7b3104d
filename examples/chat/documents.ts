// Stands in for the application's database: one JSON file for each document.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export interface Documents<T> {
  get(id: string): T | undefined;
  set(id: string, document: T): T;
}

export function documentsIn<T>(folder: string): Documents<T> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const fileOf = (id: string) => join(folder, `${encodeURIComponent(id)}.json`);
  return {
    get: (id) => (existsSync(fileOf(id)) ? JSON.parse(readFileSync(fileOf(id), "utf8")) : undefined),
    set(id, document) {
      writeFileSync(`${fileOf(id)}.new`, JSON.stringify(document));
      renameSync(`${fileOf(id)}.new`, fileOf(id));
      return document;
    },
  };
}
