// Carries out where a command is to run, by changing the input that the program gets back from its hook.
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { adviceUnder, showsRefusal } from "../permissions/sandbox/advice.js";
import { confines, loadPolicy, type Policy, sandboxOfLaunch } from "../permissions/sandbox/policy.js";
import { inSandbox } from "../permissions/sandbox/scripts.js";
import { findExecutable, shellWord } from "../system/executable.js";
import type { Driver, HookPayload, Reply } from "./driver.js";

const ENTRY = /^exec \/bin\/sh '.*\/commands\/([\da-f]{32})'\n/;
const PASS = /^# orcr-pass-[\da-f]{32}\n/;
const HOLDS_PASS = /orcr-pass-[\da-f]{32}/;

/** Scripts for commands that enter the sandbox, and passes for those that stay outside. */
export const commandsFolder = (dir: string): string => join(dir, "commands");
/** While it exists, a program that sandboxes by default does so. */
export const sandboxingFlag = (dir: string): string => join(dir, "sandboxing");

/** The launch's sandbox, if it has one that keeps commands from anything. */
export function confinementOf(dir: string): Policy | undefined {
  const sandbox = sandboxOfLaunch(dir);
  const policy = existsSync(sandbox) ? loadPolicy(sandbox) : undefined;
  return policy && confines(policy) ? policy : undefined;
}

function shellFor({ places: { SHELL = "" } }: Policy): string {
  const own = /^(bash|zsh)$/.test(basename(SHELL)) ? findExecutable(SHELL) : undefined;
  return own ?? findExecutable("bash", `/bin:/usr/bin:${process.env.PATH}`) ?? "/bin/sh";
}

/** A login shell, which Codex starts, can drop `orcr` and the user's other programs from `PATH`. */
function scriptFor({ places: { PATH } }: Policy, argv: string[]): string {
  const path = PATH && `case :$PATH: in *:${shellWord(PATH)}:*) ;; *) PATH=$PATH:${shellWord(PATH)};; esac\n`;
  return `${path ?? ""}exec ${argv.map(shellWord).join(" ")}\n`;
}

function saveCommand(dir: string, script: string, id = randomBytes(16).toString("hex")): string {
  mkdirSync(commandsFolder(dir), { recursive: true });
  writeFileSync(join(commandsFolder(dir), id), script);
  return id;
}

/**
 * The first line replaces the program's shell, so the rest never runs there. It stays for the program's own deny rules
 * to match, and for people to read.
 */
function entering(dir: string, policy: Policy, command: string): string {
  const id = saveCommand(dir, scriptFor(policy, inSandbox(policy.dir, [shellFor(policy), "-c", command])));
  return `exec /bin/sh ${shellWord(join(commandsFolder(dir), id))}\n${command}`;
}

/** What a gate's reply to a shell call must be, for the command to run where it was cleared to. */
export function placed(
  dir: string,
  driver: Driver,
  { tool_input: input = {} }: Partial<HookPayload>,
  reply: Reply,
): Reply {
  const { command } = input;
  const policy = reply.say !== "deny" && typeof command === "string" && confinementOf(dir);
  if (reply.say === "deny" || !policy) return reply;
  if (!driver.sandboxesByDefault)
    return reply.sandbox ? { ...reply, input: { ...input, command: entering(dir, policy, `${command}`) } } : reply;
  if (!reply.sandbox)
    return { ...reply, input: { ...input, command: `# orcr-pass-${saveCommand(dir, "")}\n${command}` } };
  if (HOLDS_PASS.test(`${command}`)) return { say: "deny", reason: "A command cannot carry one of orcr's passes." };
  writeFileSync(sandboxingFlag(dir), "");
  return reply;
}

/** What to add to the output of a call, given its input as the gate left it. */
export function adviceAfter(dir: string, { command }: Record<string, unknown>, output: string): string {
  const advice = ENTRY.test(`${command}`) && showsRefusal(output) && adviceUnder(loadPolicy(sandboxOfLaunch(dir)).mode);
  return advice ? `\n${advice}` : "";
}

export const ownCommand = (command: string): string => command.replace(ENTRY.test(command) ? ENTRY : PASS, "");

/** A program that asks about a call shows the input that it got back. This is the model's own again. */
export function withOwnCommand(payload: Partial<HookPayload>): Partial<HookPayload> {
  const command = payload.tool_input?.command;
  if (typeof command !== "string") return payload;
  const [, sandbox_entry] = ENTRY.exec(command) ?? [];
  return { ...payload, sandbox_entry, tool_input: { ...payload.tool_input, command: ownCommand(command) } };
}

/** Codex also asks about commands that it thinks dangerous. Only a wish to leave the sandbox comes with a reason. */
export const staysInSandbox = ({ sandbox_entry, tool_input }: Partial<HookPayload>): boolean =>
  sandbox_entry !== undefined && !tool_input?.description;

/** For a command that the program has stopped to ask about: it now runs only after a yes, and then outside. */
export function moveOutside(dir: string, { sandbox_entry, tool_input }: Partial<HookPayload>): void {
  const policy = sandbox_entry && confinementOf(dir);
  if (policy) saveCommand(dir, scriptFor(policy, [shellFor(policy), "-c", `${tool_input?.command}`]), sandbox_entry);
}
