import { os } from "@orpc/server";
import type { Actor } from "../../core/index.js";
import { refusalOf, statusOf } from "../http.js";
import type { ScreenContext } from "../options.js";
import type { ConsoleSite, Viewer } from "../viewer.js";

export interface ViewerContext extends ScreenContext {
  viewer: Viewer;
}

/** What the page may be told of an error. The host hears of a fault. */
export function reported(site: ConsoleSite, error: unknown) {
  const refused = refusalOf(error);
  if (statusOf(refused) >= 500) site.report("The console could not answer", refused.cause ?? refused);
  return refused;
}

/** Answers are plain JSON, with times in epoch milliseconds, which every version of oRPC sends alike. */
export const procedure = os.$context<ViewerContext>().use(async ({ context, next }) => {
  try {
    return await next();
  } catch (error) {
    throw reported(context.viewer.site, error);
  }
});

/** An actor's attributes never reach the page. */
export const personOf = ({ id, kind, displayName, tenant }: Actor): Omit<Actor, "attributes"> => ({
  id,
  kind,
  displayName,
  tenant,
});
