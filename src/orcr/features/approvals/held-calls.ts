// A call to the server that waits for the owner. Its caller's environment waits in a private file, and nowhere else.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { ApprovalRecord } from "../../../core/index.js";
import type { CallContext } from "../../contract/procedures.js";
import { replaceFile } from "../../permissions/sandbox/disk.js";
import { fromCapabilityError } from "../../system/capability-errors.js";
import { readEnv, saveEnv } from "../../system/env-files.js";
import type { ApprovalDependencies } from "./dependencies.js";

export class HeldCalls {
  readonly #folder: string;

  constructor(private readonly dependencies: Pick<ApprovalDependencies, "home" | "log" | "disk" | "runtime">) {
    this.#folder = join(dependencies.home.root, "held");
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
  }

  ids(): string[] {
    return readdirSync(this.#folder);
  }

  has(id: string): boolean {
    return existsSync(join(this.#folder, id, "caller.json"));
  }

  hold(id: string, { caller, env }: CallContext): void {
    const folder = join(this.#folder, id);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    saveEnv(join(folder, "env"), env);
    replaceFile(join(folder, "caller.json"), JSON.stringify(caller));
  }

  forget(id: string): void {
    rmSync(join(this.#folder, id), { recursive: true, force: true });
  }

  /** Runs the call, as whoever made it, if it was approved. */
  async carryOut({ id, status, capabilityId }: ApprovalRecord): Promise<void> {
    try {
      if (status !== "approved") return;
      const caller = JSON.parse(readFileSync(join(this.#folder, id, "caller.json"), "utf8"));
      const context = { caller, env: readEnv(join(this.#folder, id, "env")) };
      const result = await this.dependencies.runtime.resume(id, { context });
      if ("error" in result) throw fromCapabilityError(this.dependencies, capabilityId, result.error);
    } finally {
      this.forget(id);
    }
  }
}
