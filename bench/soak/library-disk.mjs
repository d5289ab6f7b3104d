// A disk for the library's soak that can be filled at will: a tmpfs that only this process and its children see.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const ROOMY = "size=2g";
const SLACK_BYTES = 8 * 2 ** 20;

/** Starts this program again in a mount namespace of its own, and gives that run its disk. Linux only. */
export function ownDisk() {
  const folder = process.env.SOAK_DISK;
  if (!folder) {
    const env = { ...process.env, SOAK_DISK: mkdtempSync(join(tmpdir(), "orpc-agent-soak-")) };
    const args = ["--map-root-user", "--mount", process.execPath, ...process.argv.slice(1)];
    // Ctrl-C reaches the inner run too, and this one stays to tidy up.
    process.on("SIGINT", () => {});
    const { status, error } = spawnSync("unshare", args, { env, stdio: "inherit" });
    rmSync(env.SOAK_DISK, { recursive: true });
    if (error) throw error;
    process.exit(status ?? 130);
  }
  const mount = (options) =>
    execFileSync("mount", ["-t", "tmpfs", "-o", options, "--options-mode=ignore", "soak", folder]);
  const filler = join(folder, "filler");
  mount(ROOMY);
  return {
    folder,
    fill() {
      const { blocks, bfree, bsize } = statfsSync(folder);
      mount(`remount,size=${(blocks - bfree) * bsize + SLACK_BYTES}`);
      try {
        for (;;) writeFileSync(filler, Buffer.alloc(SLACK_BYTES), { flag: "a" });
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    },
    free() {
      rmSync(filler);
      mount(`remount,${ROOMY}`);
    },
  };
}
