import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const MEGABYTES = 128;

/**
 * Runs this script again in a mount namespace, with a small disk as its temporary folder. `fill()` uses up that disk,
 * and gives the file to remove. `roomy` is a scratch folder on the usual disk. Only Linux has `fill`.
 */
export function onSmallDisk() {
  const roomy = process.env.SOAK_FOLDER;
  if (!roomy) {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), "orcr-soak-")));
    const apart = process.platform === "linux" ? ["unshare", "--map-root-user", "--mount"] : [];
    const [program, ...args] = [...apart, process.execPath, ...process.argv.slice(1)];
    const { status, error } = spawnSync(program, args, {
      stdio: "inherit",
      env: { ...process.env, SOAK_FOLDER: folder },
    });
    rmSync(folder, { recursive: true, force: true });
    if (error) throw error;
    process.exit(status ?? 1);
  }
  if (process.platform !== "linux") return { roomy };
  const disk = join(roomy, "disk");
  mkdirSync(disk);
  execFileSync("mount", ["-t", "tmpfs", "-o", `size=${MEGABYTES}m`, "tmpfs", disk]);
  process.env.TMPDIR = disk;

  function fill() {
    const filler = join(disk, "filler");
    try {
      writeFileSync(filler, Buffer.alloc(MEGABYTES * 2 ** 20));
    } catch (error) {
      if (error.code !== "ENOSPC") throw error;
    }
    return filler;
  }
  return { roomy, fill };
}
