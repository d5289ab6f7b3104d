import * as approvals from "./approvals.js";
import { personOf, procedure } from "./base.js";
import { catalogue } from "./catalogue.js";
import { screensOf } from "./screens.js";
import * as trail from "./trail.js";

const session = procedure.handler(async ({ context: { viewer } }) => ({
  viewer: personOf(viewer.actor),
  hasTrail: viewer.site.options.store !== undefined,
  findsActorsByName: viewer.site.options.wording?.findActor !== undefined,
  screens: await screensOf(viewer),
}));

export const router = { session, approvals: { ...approvals }, trail: { ...trail }, catalogue };

export type ConsoleRouter = typeof router;
