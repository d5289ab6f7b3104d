// Finds the system programs that tests need, and installs the missing ones from Debian or conda-forge.
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { root, run } from "./run.mjs";

const onPath = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

/**
 * The full path of `name`. `conda` and `apt` name the packages that hold it; conda's go under `.tools/`.
 * With `usePath: false`, the one on the PATH will not do.
 */
export function ensureProgram(name, { conda, apt, usePath = true }) {
  const prefix = join(root, ".tools", name);
  const local = join(prefix, "bin", name);
  const found = () => (existsSync(local) ? local : usePath ? onPath(name) : undefined);
  if (found()) return found();

  if (conda && onPath("micromamba")) {
    run("micromamba", ["create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", conda]);
  } else if (apt && onPath("apt-get") && process.getuid() === 0) {
    run("apt-get", ["update", "-qq"]);
    run("apt-get", ["install", "-y", "-qq", apt], { env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } });
  }
  if (found()) return found();
  const sources = [apt && `the Debian package ${apt}`, conda && `the conda-forge package ${conda}`].filter(Boolean);
  throw new Error(`${name} is not on the PATH. Install it (${sources.join(" or ")}) and try again.`);
}

/** The folders that a `PATH` needs for orcr's sandbox. macOS has its own built in. */
export function ensureSandbox() {
  if (process.platform !== "linux") return [];
  const programs = [
    ensureProgram("bwrap", { conda: "bubblewrap", apt: "bubblewrap" }),
    ensureProgram("nsenter", { conda: "util-linux", apt: "util-linux" }),
  ];
  // orcr looks in these by itself.
  return programs.map((path) => dirname(path)).filter((folder) => !["/usr/bin", "/bin"].includes(folder));
}
