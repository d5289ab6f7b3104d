import { existsSync, type FSWatcher, watch } from "node:fs";

const RETRY_MS = 10;
const RETRY_MAX_MS = 250;

/** Watches a changing set of files, of which neither a file nor its folder need exist yet. */
export class FileWatch {
  private readonly watchers = new Map<string, FSWatcher>();
  private retry?: NodeJS.Timeout;
  private retries = 0;

  constructor(
    private readonly onChange: () => void,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** `undefined` stands for a file whose path is not known yet. While any is missing, `onChange` is called often. */
  set(paths: (string | undefined)[]): void {
    const { watchers } = this;
    clearTimeout(this.retry);
    for (const [path, watcher] of watchers) {
      if (paths.includes(path)) continue;
      watcher.close();
      watchers.delete(path);
    }
    for (const path of paths) {
      if (path === undefined || watchers.has(path) || !existsSync(path)) continue;
      watchers.set(path, watch(path, this.onChange).on("error", this.onError));
    }
    if (paths.every((path) => path !== undefined && watchers.has(path))) this.retries = 0;
    else this.retry = setTimeout(this.onChange, Math.min(RETRY_MS + this.retries++, RETRY_MAX_MS));
  }
}
