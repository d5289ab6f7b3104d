import { execFileSync } from "node:child_process";
import { ORCR } from "./home.js";

export const helpOf = (name: string) =>
  execFileSync(process.execPath, [ORCR, ...name.split(" ").filter(Boolean), "--help"], { encoding: "utf8" });

/** Every command, as `orcr --help` lists them. */
export const COMMAND_NAMES = /Commands:\n(.*?)\n\n/s.exec(helpOf(""))[1].match(/(?<=^ {2})\S+( \S+)*/gm);
