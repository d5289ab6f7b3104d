import { errnoOf, stateConflict } from "../contract/errors.js";
import { implement } from "../contract/procedures.js";
import type { ServedConsole } from "./console-site.js";
/** `open` loads the console's code, which happens only when it is first asked for. */
export function consoleProcedures(open: (port?: number) => Promise<ServedConsole>) {
  let serving: Promise<ServedConsole> | undefined;

  async function start(port?: number): Promise<ServedConsole> {
    try {
      return await open(port);
    } catch (error) {
      serving = undefined;
      if (!["EADDRINUSE", "EACCES"].includes(errnoOf(error) ?? "")) throw error;
      throw stateConflict("port_in_use", `Port ${port} is taken, or not yours to use.`);
    }
  }

  return implement({
    "console.open": async ({ input: { port }, context }) => {
      serving ??= start(port);
      const site = await serving;
      if ((port ?? site.port) === site.port) return site.link(context.env);
      throw stateConflict("console_open", `The console is on port ${site.port}. First run: orcr console --close`);
    },

    "console.close": async () => {
      const site = serving;
      serving = undefined;
      (await site)?.close();
      return { closed: site !== undefined };
    },
  });
}
