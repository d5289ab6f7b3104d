#!/usr/bin/env node
import { runProgram } from "./program.js";
import { exitOnceWritten, warn } from "./terminal.js";

const ERROR = 2;
let outcome: number | undefined;

/** Exits outright, since the module may have left a server or a pool open. */
function finish(code: number): void {
  outcome ??= code;
  exitOnceWritten(outcome);
}

function fail(error: unknown): void {
  if (outcome !== undefined) return;
  // A host with several addresses fails with one error for each, and no message of its own.
  const cause = error instanceof AggregateError ? error.errors[0] : error;
  warn(...`orpc-agent: ${cause instanceof Error ? cause.message : String(cause)}`.split("\n"));
  finish(ERROR);
}

// Whatever the module does, the exit code is never one that reads as a verdict unless there was one.
process.on("uncaughtException", fail);
process.on("exit", () => {
  if (outcome === undefined) warn("orpc-agent: the module ended the process, or never finished loading.");
  process.exitCode = outcome ?? ERROR;
});
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") fail(error);
  // The reader has seen enough, as `head` does.
  outcome ??= ERROR;
  process.exit();
});

runProgram(process.argv.slice(2)).then(finish, fail);
