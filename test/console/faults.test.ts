import { createConsole } from "orpc-agent/console";
import { expect, test } from "vitest";
import { setUp } from "../support/runtime.js";

test("with no onError of its own, the console's faults go to the runtime's", async () => {
  const { runtime, reported } = setUp();
  const thrown = new Error("The session store is down");
  const site = createConsole(runtime, { authenticate: () => Promise.reject(thrown), authorize: () => true });
  expect((await site(new Request("http://localhost/"))).status).toBe(500);
  expect(reported.map(({ cause }) => cause)).toEqual([thrown]);
});
