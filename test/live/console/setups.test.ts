import { gestureCases } from "./cases/gestures.js";
import { inboxCases } from "./cases/inbox.js";
import { screenCases } from "./cases/screens.js";
import { trailCases } from "./cases/trail.js";
import { inEachSetup } from "./setups.js";

inEachSetup((openConsole) => {
  for (const cases of [gestureCases, inboxCases, trailCases, screenCases]) cases(openConsole);
});
