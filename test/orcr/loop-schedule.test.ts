import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkSchedule, nextFire } from "../../dist/orcr/features/loops/schedule.js";

const NOW = Date.parse("2027-01-15T12:00:00Z");
const NEW_YORK = "America/New_York";

function fires(cron, tz, from, to) {
  const found = [];
  for (let at = nextFire({ cron, tz }, Date.parse(from)); at < Date.parse(to); at = nextFire({ cron, tz }, at)) {
    found.push(new Date(at).toISOString());
  }
  return found;
}

describe("daylight saving", () => {
  test("a repeated time fires once", () => {
    const day = fires("30 1 * * *", NEW_YORK, "2026-11-01T04:00Z", "2026-11-02T05:00Z");
    expect(day).toEqual(["2026-11-01T05:30:00.000Z"]);
    expect(fires("30 1 * * *", NEW_YORK, "2026-11-01T06:10Z", "2026-11-02T05:00Z")).toEqual([]);
  });

  test("a skipped time fires once", () => {
    const day = fires("30 2 * * *", NEW_YORK, "2027-03-14T05:00Z", "2027-03-15T04:00Z");
    expect(day).toEqual(["2027-03-14T07:00:00.000Z"]);
  });

  test("any daily time fires once on each local day, in any zone", () => {
    const zones = fc.constantFrom(NEW_YORK, "Europe/Berlin", "Australia/Lord_Howe", "Asia/Kathmandu");
    const weeks = fc.constantFrom("2027-03-11", "2027-03-25", "2027-04-01", "2027-09-30", "2027-10-28", "2027-11-04");
    const property = fc.property(zones, weeks, fc.nat(4), fc.nat(59), (timeZone, from, hour, minute) => {
      const to = new Date(Date.parse(from) + 7 * 86_400_000).toISOString();
      const dayOf = (at) => Date.parse(new Date(at).toLocaleDateString("sv-SE", { timeZone })) / 86_400_000;
      const days = fires(`${minute} ${hour} * * *`, timeZone, from, to).map(dayOf);
      expect(days.length).toBeGreaterThanOrEqual(6);
      expect(days).toEqual(days.map((_, index) => days[0] + index));
    });
    fc.assert(property, { seed: 5, numRuns: 150 });
  });
});

test.each([
  ["2027-06-01 09:30", NEW_YORK, "2027-06-01T13:30:00.000Z"],
  ["2027-06-01T09:30:15", "Asia/Tokyo", "2027-06-01T00:30:15.000Z"],
  ["2027-06-01T09:30:00.250Z", NEW_YORK, "2027-06-01T09:30:00.250Z"],
  ["2027-06-01T09:30+02:00", NEW_YORK, "2027-06-01T07:30:00.000Z"],
  ["2027-06-01 09:30:00 -0500", "UTC", "2027-06-01T14:30:00.000Z"],
  ["6:15", NEW_YORK, "2027-01-16T11:15:00.000Z"],
  [" 1h30m ", "UTC", "2027-01-15T13:30:00.000Z"],
])("the one-off time %j in %s is %s", (onceAt, tz, expected) => {
  expect(new Date(checkSchedule({ onceAt, tz }, NOW).onceAt).toISOString()).toBe(expected);
});

test("a cron line may be spaced in any way, and use names", () => {
  const schedule = checkSchedule({ cron: " 0\t9\u00a0* *  MON-fri\r\n", tz: "UTC" }, NOW);
  expect(schedule.cron).toBe("0 9 * * MON-fri");
  expect(nextFire(schedule, NOW)).toBe(Date.parse("2027-01-18T09:00Z"));
  expect(nextFire(checkSchedule({ cron: "@daily", tz: "UTC" }, NOW), NOW)).toBe(Date.parse("2027-01-16T00:00Z"));
});

test.each([
  [{ cron: "61 * * * *" }, /bad minute, "61"/],
  [{ cron: "0 24 * * *" }, /bad hour, "24"/],
  [{ cron: "0 0 32 * *" }, /bad day of month, "32"/],
  [{ cron: "0 0 * 13 *" }, /bad month, "13"/],
  [{ cron: "0 0 * * someday" }, /bad day of week, "someday"/],
  [{ cron: "*/0 * * * *" }, /bad minute/],
  [{ cron: "0 9:30 * * *" }, /bad hour, "9:30"/],
  [{ cron: "* * * *" }, /has 4 fields, and needs five/],
  [{ cron: "0 * * * * *" }, /has 6 fields/],
  [{ cron: "@reboot" }, /@reboot/],
  [{ cron: "0 0 30 2 *" }, /never fires/],
  [{ cron: "* * * * *", tz: "Mars/Olympus" }, /"Mars\/Olympus" is not a time zone/],
  [{ cron: "* * * * *", onceAt: "1h" }, /exactly one/],
  [{}, /exactly one/],
  [{ onceAt: "2027-02-30 09:00" }, /is not a time/],
  [{ onceAt: "01/02/2028" }, /is not a time/],
  [{ onceAt: "300" }, /is not a time/],
  [{ onceAt: "2020-01-01T00:00Z" }, /has passed/],
])("%j is refused", (given, message) => {
  expect(() => checkSchedule(given, NOW)).toThrow(
    expect.objectContaining({ code: "invalid_request", message: expect.stringMatching(message) }),
  );
});
