import { os } from "@orpc/server";
import { expect, test } from "vitest";
import { openSite } from "./site.js";

const secret = new Error("postgres://secret");
const router = {
  whoami: os.handler(({ context }) => context.actor.id),
  broken: os.handler(() => Promise.reject(secret)),
  stream: os.handler(async function* () {
    yield "first";
    throw secret;
  }),
};
const screen = (authorize = ({ id }) => id === "owner") => ({ label: "Fleet", script: "// code", authorize, router });

test("a screen's tab, script and procedures are only for those whom it authorizes", async () => {
  const odd = { truthy: screen(() => "yes"), throwing: screen(() => Promise.reject(secret)) };
  const { get, send, post } = await openSite({ screens: { fleet: screen(), ...odd } });
  expect((await get("session", {}, "owner")).screens).toEqual([{ name: "fleet", label: "Fleet" }]);
  expect(await get("screens/fleet/whoami", {}, "owner")).toBe("owner");
  expect(await (await send("/api/script?screen=fleet", { as: "owner" })).text()).toBe("// code");
  expect((await get("session")).screens).toEqual([]);
  for (const name of ["fleet", "truthy", "throwing", "constructor"]) {
    for (const asked of [send(`/api/script?screen=${name}`), post(`screens/${name}/whoami`)]) {
      expect((await asked).status, name).toBe(404);
    }
  }
  const headers = { "sec-fetch-site": "cross-site" };
  expect((await post("screens/fleet/whoami", {}, { as: "owner", headers })).status).toBe(403);
});

test.each(["broken", "stream"])("a fault in the procedure %s reaches the log, and not the page", async (name) => {
  const { post, errors } = await openSite({ screens: { fleet: screen() } });
  const text = await (await post(`screens/fleet/${name}`, {}, { as: "owner" })).text();
  expect(text).toContain("The server failed");
  expect(text).not.toContain("secret");
  expect(errors.map(({ cause }) => cause)).toEqual([secret]);
});

test("start-up refuses a screen with a taken name, or with no authorize", async () => {
  await expect(openSite({ screens: { audit: screen() } })).rejects.toThrow("screens.audit must be named");
  await expect(openSite({ screens: { a: { label: "A", script: ";" } } })).rejects.toThrow("authorize is required");
});
