import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { sleep } from "./timers.js";

/** A process, told apart from any later one with the same pid by its start time. */
export interface ProcessId {
  pid: number;
  started: string;
}

export interface ProcessRow extends ProcessId {
  parent: number;
  /** The pid that leads its session on Linux, and its process group on macOS. */
  leader: number;
  /** The value that a variable had when the process started. On macOS a value ends at its first space. */
  variable(name: string): string | undefined;
  /** On macOS it is split at every space, and the variables follow it. */
  argv(): string[];
}

function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    // It has ended, or is another user's.
    return "";
  }
}

function valueAfter(text: string, prefix: string, end: string): string | undefined {
  const at = text.indexOf(prefix);
  return at < 0 ? undefined : text.slice(at + prefix.length).split(end, 1)[0];
}

function procRow(pid: number): ProcessRow[] {
  const stat = readProc(pid, "stat");
  // The command's name comes first, and may hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const started = fields[19];
  if (started === undefined || fields[0] === "Z") return [];
  let environment: string | undefined;
  const variable = (name: string) => {
    environment ??= `\0${readProc(pid, "environ")}`;
    return valueAfter(environment, `\0${name}=`, "\0");
  };
  const argv = () => readProc(pid, "cmdline").split("\0");
  return [{ pid, started, parent: Number(fields[1]), leader: Number(fields[3]), variable, argv }];
}

/** Naming a `ps` here makes Linux read processes as macOS does, which is how that code is tested. */
const namedPs = () => process.env.ORCR_PS;
const usesProc = () => process.platform === "linux" && !namedPs();

function runPs(args: string[]): string[] {
  const options = { env: { LC_ALL: "C", TZ: "UTC" }, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  return spawnSync(namedPs() || "/bin/ps", ["-ww", ...args], options).stdout.split("\n");
}

function commandLines(selection: string[]): Map<number, string> {
  const rows = runPs([...selection, "-o", "pid=,command="]).map((line) => /^\s*(\d+)\s+(.*)/.exec(line) ?? []);
  return new Map(rows.map(([, pid, command = ""]) => [Number(pid), command.trimEnd()]));
}

/** macOS hides the environment of its own shell, so a `NAME=value` that is the shell's last argument stands in. */
const lastShellArgument = (command: string) => /^\/bin\/sh .*( \S+)$/.exec(command)?.[1] ?? "";

function ps(selection: string[]): ProcessRow[] {
  const withEnvironment = process.platform === "linux" ? "e" : "-E";
  let commands: Map<number, string> | undefined;
  return runPs([...selection, withEnvironment, "-o", "pid=,ppid=,pgid=,stat=,lstart=,command="]).flatMap((line) => {
    const [, pid, parent, leader, state, started, text = ""] =
      /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(\w+\s+\w+\s+\d+\s+[\d:]+\s+\d+)\s*(.*)/.exec(line) ?? [];
    if (started === undefined || state?.startsWith("Z")) return [];
    function variable(name: string): string | undefined {
      if (!text.includes(` ${name}=`)) return undefined;
      // `ps` prints the environment straight after the arguments, and an argument may look like a variable.
      commands ??= commandLines(selection);
      const command = commands.get(Number(pid)) ?? "";
      const environment = text.startsWith(command) ? text.slice(command.length) : text;
      return valueAfter(`${environment}${lastShellArgument(command)}`, ` ${name}=`, " ");
    }
    const argv = () => text.split(" ");
    return [{ pid: Number(pid), parent: Number(parent), leader: Number(leader), started, variable, argv }];
  });
}

export function readProcess(pid: number): ProcessRow | undefined {
  return (usesProc() ? procRow(pid) : ps(["-p", String(pid)]))[0];
}

let nextTable: Promise<ProcessRow[]> | undefined;

/** Every live process. Callers in the same moment share one reading, so that ending many agents stays cheap. */
export function readProcesses(): Promise<ProcessRow[]> {
  nextTable ??= sleep(5).then(() => {
    nextTable = undefined;
    return usesProc() ? readdirSync("/proc").map(Number).filter(Number.isInteger).flatMap(procRow) : ps(["-A"]);
  });
  return nextTable;
}
