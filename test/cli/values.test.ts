import { expect, test } from "vitest";
import { perSecond, policyList, share, timeIn } from "../../src/cli/values.js";
import { tempFile } from "../support/cli.js";

test("times and shares are read with or without a unit", () => {
  expect(["30", "30s", "2m", "500ms"].map(timeIn("s"))).toEqual([30, 30, 120, 0.5]);
  expect(["250", "1.5s"].map(timeIn("ms"))).toEqual([250, 1500]);
  expect(["0", ".9", "95%", "0.7%"].map(share)).toEqual([0, 0.9, 0.95, 0.007]);
});

test.each([
  ["0", timeIn("s")],
  ["2 weeks", timeIn("s")],
  ["95", share],
  ["", share],
  ["0,9", share],
  ["0", perSecond],
  ["5m", perSecond],
  ["balanced,", policyList],
])("%j is refused", (text, parse) => expect(() => parse(text)).toThrow(/^Give/));

test("policies add up over flags and commas, but a file keeps its comma", () => {
  const file = tempFile("a,b.yaml", "");
  expect(policyList(file, policyList("strict, fides", ["strict"]))).toEqual(["strict", "fides", file]);
});
