import { expect, test } from "vitest";
import { pending, tell, timesRun, trail } from "../support/governance.js";
import { createHome } from "../support/home.js";

test("a link lets one browser in, which can decide, until the console is closed", async () => {
  const home = await createHome();
  await Promise.all([
    home.run("a", "@escalate echo ran >> count"),
    home.run("rogue", undefined, "--permissions", "bypass"),
  ]);
  expect(await tell(home, "rogue", "@run orcr console")).toContain("forbidden");
  const [{ id }] = await pending(home);
  const { url } = await home.json("console");
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/open\//);
  const entered = await fetch(url, { redirect: "manual" });
  expect((await fetch(url, { redirect: "manual" })).status).toBe(401);

  const page = new URL(entered.headers.get("location"), url);
  const [cookie, ...attributes] = entered.headers.get("set-cookie").split("; ");
  expect(attributes).toEqual([`Path=${page.pathname.replace("/fleet", "")}`, "HttpOnly", "SameSite=Lax"]);
  expect(await (await fetch(page, { headers: { cookie } })).text()).toContain("<title>orcr");
  const approve = async (headers: object) => {
    const request = {
      method: "POST",
      body: JSON.stringify({ json: { id, status: "approved" } }),
      headers: { "content-type": "application/json", ...headers },
    };
    return (await fetch(new URL("api/approvals/decide", page), request)).status;
  };
  expect(await approve({})).toBe(401);
  expect(await approve({ cookie: `orcr_console=${url.split("/").at(-1)}` })).toBe(401);
  expect(await approve({ cookie, origin: "http://127.0.0.1:1" })).toBe(403);
  expect(await approve({ cookie })).toBe(200);
  await home.answer("a");
  expect(timesRun(home, "count")).toBe(1);
  expect(await trail(home)).toContain("a tool.shell approved console");

  expect(await home.json("console", "--close")).toEqual({ closed: true });
  await home.json("console", "--port", page.port);
  expect((await fetch(page, { headers: { cookie } })).status).toBe(401);
});
