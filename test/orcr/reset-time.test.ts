import { expect, test } from "vitest";
import { resetTime } from "../../dist/orcr/features/agents/reset-time.js";

const now = Date.parse("2027-01-02T22:30:00Z");

test.each([
  ["You've hit your session limit · resets 3am (UTC)", "2027-01-03T03:01:00Z"],
  ["You've hit your limit · resets 6:10pm (America/New_York)", "2027-01-02T23:11:00Z"],
  ["You've hit your weekly limit · resets Jan 5, 12pm (Asia/Tokyo)", "2027-01-05T03:01:00Z"],
  ["You've hit your weekly limit · resets Mon 12:00am", "2027-01-04T00:01:00"],
  ["Your limit resets on Thursday at 9am (UTC)", "2027-01-07T09:01:00Z"],
  ["resets Tue, Jan 12, 3pm (UTC)", "2027-01-12T15:01:00Z"],
  ["Weekly limit reached. It resets Jan 5 at 12am (UTC)", "2027-01-05T00:01:00Z"],
  ["You've hit your usage limit. Try again at Jan 4th, 2027 3:10 PM.", "2027-01-04T15:11:00"],
  ["Try again in 1 day 2 hours 5 minutes.", "2027-01-04T00:35:00Z"],
  ["Your quota will reset after 2h3m4s.", "2027-01-03T00:33:04Z"],
  ["Rate limit reached. Please try again in 250ms.", "2027-01-02T22:30:00.250Z"],
  ["Try again later. It resets at 2027-01-02T23:00:00Z", "2027-01-02T23:00:00Z"],
  ["resets 10pm (UTC)", undefined],
  ["resets 99:99 (Nowhere/Land)", undefined],
  ["Try again in 400 days", undefined],
  ["Scripted 429", undefined],
])("%s", (words, expected) => {
  expect(resetTime(words, now)).toBe(expected && Date.parse(expected));
});

test("any words give no time, or one in the coming month", () => {
  const parts = [
    "resets ",
    "try again ",
    "in ",
    "at ",
    "Feb 30 ",
    "Jan ",
    "3",
    "12",
    ":",
    "pm",
    " ",
    "h",
    ".",
    " (UTC)",
  ];
  let seed = 1;
  const pick = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return parts[seed % parts.length];
  };
  const times = Array.from({ length: 5000 }, () =>
    resetTime(`resets ${Array.from({ length: 5 }, pick).join("")}`, now),
  );
  const found = times.filter((time) => time !== undefined);
  expect(found.length).toBeGreaterThan(10);
  expect(found.filter((time) => !(time > now && time < now + 32 * 86_400_000))).toEqual([]);
});
