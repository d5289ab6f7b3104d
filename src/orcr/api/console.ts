import { z } from "zod";
import { errnoOf, stateConflict } from "../contract/errors.js";
import type { Site } from "../server/console-site.js";
import type { Server } from "../server/server.js";
import { procedure, WRITES } from "./base.js";

const sites = new WeakMap<Server, Promise<Site>>();

/** The console's code is loaded only when it is first asked for. */
async function startSite(server: Server, port?: number): Promise<Site> {
  try {
    return await (await import("../server/console-site.js")).openSite(server, port);
  } catch (error) {
    sites.delete(server);
    if (!["EADDRINUSE", "EACCES"].includes(errnoOf(error) ?? "")) throw error;
    throw stateConflict("port_in_use", `Port ${port} is taken, or not yours to use.`);
  }
}

export const open = procedure("Serve the console on loopback, and get a link that opens it once.", {
  ...WRITES,
  risk: "high",
})
  .input(z.strictObject({ port: z.int().min(1).max(65_535).optional().describe("Default: any free one") }))
  .output(z.object({ url: z.string(), expires_at: z.string() }))
  .handler(async ({ input: { port }, context: { server } }) => {
    const starting = sites.get(server) ?? startSite(server, port);
    sites.set(server, starting);
    const site = await starting;
    if ((port ?? site.port) === site.port) return site.link();
    throw stateConflict("console_open", `The console is on port ${site.port}. First run: orcr console --close`);
  });

export const close = procedure("Stop serving the console, which ends every browser's session.", WRITES)
  .input(z.strictObject({}))
  .output(z.object({ closed: z.boolean() }))
  .handler(async ({ context: { server } }) => {
    const site = sites.get(server);
    sites.delete(server);
    (await site)?.close();
    return { closed: site !== undefined };
  });
