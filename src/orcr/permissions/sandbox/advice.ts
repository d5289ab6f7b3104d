// What a model is told when the sandbox may have stopped its command.
import type { PermissionMode } from "../../contract/agent.js";

/** Output that holds this has had its advice. */
export const ADVISED = "that was orcr's sandbox";

/** How programs report what the sandbox refuses. A pipe or a later command often hides the exit code. */
export const SIGNS_OF_REFUSAL = [
  ...["Read-only file system", "read-only file system", "EROFS", "Operation not permitted", "resource busy"],
  ...["Could not resolve host", "failure in name resolution", "EAI_AGAIN", "Network is unreachable"],
  "Permission denied (publickey",
  // Git gives no reason with these.
  ...["unable to create directory", "unable to update local ref", "unable to move logfile"],
  "failed to initialize worktree config",
];

const ESCALATE = "To ask to run it outside, repeat it with the first line: # orcr:escalate";

export const HALFWAY =
  "If git was unable to unlink or create a file, it stopped halfway and a commit would undo other work: first ask to git restore what you did not change yourself.";

/** Under `bypass` the sandbox holds only deny rules, which nothing lifts. */
export const wayOutUnder = (mode: PermissionMode): string => (mode === "ask" ? ESCALATE : "Ask the user to run it.");

const WAYS = {
  ask: `only your folders and $TMPDIR are writable. ${ESCALATE} (${HALFWAY})`,
  "read-only":
    "this agent is read-only, can write only to $TMPDIR, and cannot leave the sandbox. Ask the user if you need more.",
};

export const adviceUnder = (mode: PermissionMode): string | undefined =>
  mode === "bypass" ? undefined : `[If a file or the network was closed to this command, ${ADVISED}: ${WAYS[mode]} ]`;

export const showsRefusal = (output: string): boolean =>
  !output.includes(ADVISED) && SIGNS_OF_REFUSAL.some((sign) => output.includes(sign));
