import fc from "fast-check";
import { expect, it } from "vitest";
import { outline } from "../../src/protocols/json-tree.js";

/** Builds the value again from the places that were found. */
function rebuild(text, { start, end, children }) {
  const whole = JSON.parse(text.slice(start, end));
  if (!children) return whole;
  if (Array.isArray(whole)) return children.map((child) => rebuild(text, child));
  return Object.fromEntries(children.map((child) => [child.key, rebuild(text, child)]));
}

it("finds every value and key, whatever the strings hold and however the text is spaced", () => {
  const stringUnit = fc.constantFrom(...'"\\{}[],: \na\u00a0é');
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit }), fc.constantFrom("", " ", "\r\n\t"), (value, space) => {
      const text = space + JSON.stringify(value, null, space) + space;
      expect(JSON.stringify(rebuild(text, outline(text)))).toBe(JSON.stringify(value));
    }),
    { seed: 8, numRuns: 300 },
  );
});
