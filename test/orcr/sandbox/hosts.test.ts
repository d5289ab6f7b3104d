import fc from "fast-check";
import { expect, test } from "vitest";
import { Layout } from "../../../dist/orcr/permissions/sandbox/access.js";
import { entriesFor, parseDestination, spell } from "../../../dist/orcr/permissions/sandbox/hosts.js";
import { seatbeltProfile } from "../../../dist/orcr/permissions/sandbox/seatbelt.js";

const LISTED = ["example.com", "*.example.org:443", "bücher.example", "localhost:5432"];

test.each([
  ["EXAMPLE.com.:8080", true],
  ["a.example.com:443", false],
  ["example.com.evil.example:443", false],
  ["a.b.example.org:443", true],
  ["example.org:443", false],
  ["notexample.org:443", false],
  ["a.example.org:22", false],
  ["xn--bcher-kva.example:443", true],
  ["0x7f.1:5432", true],
  ["[::1]:5432", true],
  ["localhost:5433", false],
])("%s is listed: %s", (text, listed) => {
  expect(entriesFor(LISTED, parseDestination(text)).length > 0).toBe(listed);
});

test("a destination has one spelling, which is only a host and a port", () => {
  const part = fc.constantFrom(..."aB1.-@/:[]%#\\ \n", "%2f", "example.com", "::1");
  const property = fc.property(fc.array(part, { maxLength: 6 }), fc.nat(65_535), (parts, port) => {
    const destination = parseDestination(`${parts.join("")}:${port}`);
    if (!destination) return;
    expect(spell(destination)).toMatch(/^(\[[\da-f:]+\]|[a-z\d.-]+):\d+$/);
    expect(parseDestination(spell(destination))).toEqual(destination);
  });
  fc.assert(property, { seed: 15, numRuns: 3000 });
});

// Only its text can be checked without a Mac.
test("a Seatbelt profile puts each deeper rule later, and keeps a path as text", () => {
  const layout = new Layout("read", undefined);
  layout.set(['/work/a")(allow default'], "write");
  layout.set(["/work"], "blank");
  layout.restrict('/work/a")(allow default/.git/config', "read");
  const rules = seatbeltProfile(layout, { ports: [8], sockets: [] }).split("\n");
  expect(rules.filter((rule) => rule.includes("file-write* "))).toEqual([
    '(deny file-write* (subpath "/work"))',
    '(allow file-write* (subpath "/work/a\\")(allow default"))',
    '(deny file-write* (subpath "/work/a\\")(allow default/.git/config"))',
  ]);
  expect(rules).toContain('(deny file-write-unlink (literal "/work/a\\")(allow default/.git"))');
});
