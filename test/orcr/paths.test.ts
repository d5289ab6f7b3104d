import fc from "fast-check";
import { expect, test } from "vitest";
import { matcher, resolvePath } from "../../dist/orcr/contract/paths.js";

function matches([first, ...pattern]: string[], path: string[]): boolean {
  if (first === undefined || path.length === 0) return first === undefined && path.length === 0;
  if (first === "**") return path.some((_, index) => matches(pattern, path.slice(index + 1)));
  return (first === "*" || first === path[0]) && matches(pattern, path.slice(1));
}

test("a pattern matches as its definition says", () => {
  const segments = (...choices: string[]) => fc.array(fc.constantFrom(...choices), { minLength: 1, maxLength: 5 });
  const property = fc.property(segments("a", "ab", "*", "**"), segments("a", "ab"), (pattern, path) => {
    expect(matcher(pattern.join("/"))(path.join("/"))).toBe(matches(pattern, path));
  });
  fc.assert(property, { seed: 4, numRuns: 2000 });
});

test("any text is refused, or is a clean path inside its scope unless it starts with a slash", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "_", "7", "/", ".", "*", "A", "\n", " "), maxLength: 8 });
  const property = fc.property(text, (typed) => {
    let path: string;
    try {
      path = resolvePath(typed, "team");
    } catch (error) {
      expect(error.code).toBe("invalid_request");
      return;
    }
    expect(path).toMatch(/^[a-z0-9_]+(\/[a-z0-9_]+)*$/);
    expect(path).toBe(typed.startsWith("/") ? typed.slice(1) : `team/${typed}`);
  });
  fc.assert(property, { seed: 4, numRuns: 2000 });
});
