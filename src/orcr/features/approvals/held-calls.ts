// A call to the server that waits for the owner. Its caller's environment waits in a private file, and nowhere else.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ApprovalRecord } from "../../../core/index.js";
import type { Context } from "../../api/base.js";
import { fromCapabilityError } from "../../server/faults.js";
import { contextFor } from "../../server/runtime.js";
import type { Server } from "../../server/server.js";
import { readEnv, saveEnv } from "../../system/env-files.js";

export class HeldCalls {
  readonly #folder: string;

  constructor(private readonly server: Server) {
    this.#folder = join(server.home.root, "held");
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
  }

  ids(): string[] {
    return readdirSync(this.#folder);
  }

  has(id: string): boolean {
    return existsSync(join(this.#folder, id, "caller.json"));
  }

  hold(id: string, { caller, env }: Context): void {
    const folder = join(this.#folder, id);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    saveEnv(join(folder, "env"), env);
    writeFileSync(join(folder, "caller.json"), JSON.stringify(caller), { mode: 0o600 });
  }

  forget(id: string): void {
    rmSync(join(this.#folder, id), { recursive: true, force: true });
  }

  /** Runs the call, as whoever made it, if it was approved. */
  async carryOut({ id, status, capabilityId }: ApprovalRecord): Promise<void> {
    const { server } = this;
    try {
      if (status !== "approved") return;
      const caller = JSON.parse(readFileSync(join(this.#folder, id, "caller.json"), "utf8"));
      const context = { ...contextFor(server, caller), env: readEnv(join(this.#folder, id, "env")) };
      const result = await server.runtime.resume(id, { context });
      if ("error" in result) throw fromCapabilityError(server, capabilityId, result.error);
    } finally {
      this.forget(id);
    }
  }
}
