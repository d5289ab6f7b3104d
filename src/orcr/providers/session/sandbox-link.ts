import { existsSync, rmSync } from "node:fs";
import { messageOf } from "../../contract/errors.js";
import { askForHost } from "../../permissions/ask-host.js";
import { Sandbox, sandboxOfLaunch } from "../../permissions/sandbox/index.js";
import { commandsFolder, confinementOf, sandboxingFlag } from "../placement.js";
import type { Follower } from "./follower.js";

/** Its message is for the model. */
export class SandboxError extends Error {}

/** Serves a launch's sandbox for as long as its session is connected. */
export class SandboxLink {
  private readonly sandbox: Sandbox | undefined;
  private readonly dir: string;
  /** Whether a turn has been open since the last tidying. */
  private used = false;

  constructor(private readonly follower: Follower) {
    const { dir } = follower.place;
    this.dir = dir;
    if (!existsSync(sandboxOfLaunch(dir))) return;
    this.sandbox = new Sandbox(sandboxOfLaunch(dir), (host, signal) => askForHost(dir, host, signal));
    this.sandbox.resume().catch((error) => follower.closed || follower.listener.onError(error));
    follower.onChange(() => this.tidy());
  }

  async prepare(): Promise<void> {
    this.used = true;
    if (confinementOf(this.dir))
      await this.sandbox?.prepare().catch((cause) => {
        throw new SandboxError(
          `orcr's sandbox could not be prepared, so the command did not run: ${messageOf(cause)}`,
          { cause },
        );
      });
  }

  close(): void {
    this.sandbox?.disconnect();
  }

  private tidy(): void {
    const { turn, subagents, requests } = this.follower.state;
    if (turn) this.used = true;
    if (!this.used || turn || subagents.length > 0 || requests.length > 0 || !this.sandbox) return;
    this.used = false;
    const isClear = !this.sandbox.expectsCommand;
    this.sandbox.settle();
    if (!isClear) return;
    // What the owner now types in the pane is no agent's command.
    rmSync(sandboxingFlag(this.dir), { force: true });
    rmSync(commandsFolder(this.dir), { recursive: true, force: true });
  }
}
