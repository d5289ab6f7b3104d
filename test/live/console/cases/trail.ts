import { allow, definePolicy, deny } from "orpc-agent";
import { expect, test } from "vitest";
import { fill } from "../../../console/site.js";
import { soon } from "../browser.js";

const HOUR = 3_600_000;

/** A trail with one completed call at each of `times`, and ways to read what the page makes of it. */
async function openTrail(openConsole, times, siteOptions = {}) {
  const site = await openConsole(siteOptions);
  const { page, store, send } = site;
  await fill(store, times.length, (index) => ({ timestamp: new Date(times[index]) }));
  async function counts() {
    const link = await page.getByRole("link", { name: "Export" }).getAttribute("href");
    const exported = await (await send(link.replace("/console", ""))).text();
    const [total = 0] = await page.locator(".total strong").allTextContents();
    return [Number(total), await page.locator("tbody tr").count(), exported.split("\n").length - 1];
  }
  /** The chart, the table and the export all have this many. */
  const holds = (count) => soon(counts).toEqual([count, count, count]);
  return { ...site, holds };
}

export function trailCases(openConsole) {
  test("the time fields always show what is applied, and either may be left open", async () => {
    const at = (hour) => new Date(2020, 0, 15, hour).getTime();
    const { page, visit, sees, holds } = await openTrail(openConsole, [at(1), at(5), at(5) + 1, at(9)]);
    const [from, to] = ["From", "To"].map((name) => page.getByLabel(name, { exact: true }));
    await visit(`/audit?from=${at(1)}&to=${at(2)}`);
    await holds(1);
    expect(await page.locator(".when").textContent()).toContain("2020");
    await from.fill("2020-01-15T05:00");
    await sees("From is not before To");
    await holds(0);
    await to.fill("2020-01-15T06:00");
    await holds(2);
    expect([await from.inputValue(), await to.inputValue()]).toEqual(["2020-01-15T05:00", "2020-01-15T06:00"]);
    await visit(`/audit?from=${at(5)}`);
    await holds(3);
    expect([await from.inputValue(), await to.inputValue()]).toEqual(["2020-01-15T05:00", ""]);
    await visit("/audit?to=2020-01-15T02:00");
    await holds(1);
  });

  test("each named period is whole", async () => {
    const periods = { hour: 1, day: 24, week: 7 * 24, month: 30 * 24 };
    const now = Date.UTC(2030, 0, 15, 0, 0, 30);
    const times = Object.values(periods).flatMap((hours) => [now - hours * HOUR, now - hours * HOUR - 120_000]);
    const { visit, holds } = await openTrail(openConsole, times, { runtime: { now: () => new Date(now) } });
    for (const [index, range] of Object.keys(periods).entries()) {
      await visit(`/audit?range=${range}`);
      await holds(2 * index + 1);
    }
  });

  test("all time is counted from the oldest call, however old", async () => {
    const { visit, holds } = await openTrail(openConsole, [Date.now() - HOUR, Date.UTC(2015, 5), Date.UTC(2019, 0)]);
    await visit("/audit?range=all");
    await holds(3);
    await visit("/audit?to=2020-06-01");
    await holds(2);
  });

  test("a bar is picked by keyboard, and keeps the filters; failures and denials give their cause", async () => {
    const policies = [definePolicy("hours", ({ input }) => (input === "late" ? deny("CLOSED") : allow()))];
    const { page, visit, ask, call, decide, resume, clock, sees } = await openConsole({ runtime: { policies } });
    clock.aheadMs = -5 * HOUR;
    const id = await ask({}, "agent", "declined");
    await decide(id);
    await resume(id);
    clock.aheadMs = 0;
    await call("broken", {});
    await call("read", "late");
    await visit("/audit");
    await sees("by CLOSED (hours)");
    await visit("/audit?type=capability.failed");
    await page.locator('.bars [tabindex="0"]').focus();
    for (const key of ["Home", "Enter"]) await page.keyboard.press(key);
    await page.getByLabel("From").waitFor();
    await soon(() => page.locator("tbody tr").allTextContents()).toEqual([expect.stringContaining("CARD_DECLINED")]);
  });

  test("Back, and the link back, keep the filters and the place", async () => {
    const { page, visit, holds } = await openTrail(openConsole, Array(45).fill(Date.now()));
    await visit("/audit?range=week&actorId=agent");
    await holds(45);
    const place = () => page.evaluate(() => [location.search, Math.round(scrollY)]);
    for (const back of [() => page.evaluate(() => history.back()), () => page.getByText("Audit trail").click()]) {
      const link = page.locator("tbody a").nth(40);
      await link.scrollIntoViewIfNeeded();
      const before = await place();
      expect(before[1]).toBeGreaterThan(500);
      await link.click();
      await page.locator(".step").waitFor();
      await back();
      await soon(place).toEqual(before);
    }
  });

  test("a gap in the trail is shown, with its size", async () => {
    const { visit, sees, store } = await openConsole();
    const data = { events: 1200, from: new Date(Date.now() - HOUR).toJSON(), to: new Date().toJSON() };
    await fill(store, 1, () => ({ type: "audit.gap", capabilityId: undefined, executionId: undefined, data }));
    await visit("/audit");
    await sees("1,200 events could not be stored");
  });

  test("a viewer finds their few rows behind 20,000 of other people's", async () => {
    const authorize = ({ tenant }, _action, { actor }) => tenant !== undefined || actor.id === "small";
    const { page, visit, store, origin, holds } = await openTrail(openConsole, [], { authorize });
    await fill(store, 20_003, (index) => ({
      timestamp: new Date(Date.now() - HOUR + index),
      actor: index < 3 ? { id: "small", kind: "user", tenant: "north" } : { id: "big", kind: "user", tenant: "south" },
    }));
    for (const value of ["manager", "manager@north"]) {
      await page.context().addCookies([{ name: "user", value, url: origin }]);
      await visit("/audit");
      await holds(3);
    }
  });

  test("a link's time may have an offset, written with a plain plus", async () => {
    const times = [1, 3].map((hour) => Date.UTC(2020, 0, 15, hour));
    const { visit, holds } = await openTrail(openConsole, times);
    await visit("/audit?from=2020-01-15T04:00:00+02:00");
    await holds(1);
  });

  test("a year with a digit too many does not stay in its field unapplied", async () => {
    const { page, visit } = await openTrail(openConsole, []);
    await visit("/audit?range=custom");
    const from = page.getByLabel("From", { exact: true });
    await from.fill("20201-01-15T05:00");
    await page.getByLabel("Capability").click();
    await soon(() => from.inputValue()).toBe("");
  });
}
