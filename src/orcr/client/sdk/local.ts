// The commands that work without the server, or around it. Each loads its code only when it is called.
import type { Output } from "../../api/types.js";
import { COMMANDS } from "../../apps/cli/commands.js";
import type { LoadedConfig } from "../../system/config/load.js";
import type { Client } from "../client.js";
import type { Check } from "../local/doctor.js";
import type { Scaffolded } from "../local/scaffold.js";
import type { Disabled, Enabled } from "../local/service.js";

export function localMethods(client: () => Client) {
  /** Gives what the command prints under `--json`. */
  async function run<Result>(name: string, values: Record<string, unknown> = {}, args: string[] = []): Promise<Result> {
    const given = Object.entries(values).filter(([, value]) => value !== undefined);
    const options = Object.fromEntries(
      given.map(([key, value]) => [key, typeof value === "number" ? `${value}` : value]),
    );
    const command = await COMMANDS[name]?.[1]();
    const invocation = { options: options as never, args, rest: [], json: true, client: client() };
    return (await command?.run(invocation))?.result as Result;
  }

  return {
    config: {
      show: () => run<LoadedConfig>("config show"),
      check: () => run<{ file: string; valid: true; warnings: string[] }>("config check"),
    },
    server: {
      start: () => run<Output<"server.status"> & { started: boolean }>("server start"),
      stop: () => run<{ stopped: boolean; pid?: number }>("server stop"),
      logs: ({ tail }: { tail?: number } = {}) => run<{ lines: string[] }>("server logs", { tail }),
      enable: () => run<Enabled>("server enable"),
      disable: () => run<Disabled>("server disable"),
    },
    skill: {
      install: (options: { agent?: string[]; dir?: string } = {}) =>
        run<{ installed: { path: string; backup: string | null }[] }>("skill install", options),
    },
    doctor: () => run<{ healthy: boolean; checks: Check[] }>("doctor"),
    scaffold: ({ dir }: { dir?: string } = {}) => run<Scaffolded>("scaffold", {}, dir === undefined ? [] : [dir]),
  };
}
