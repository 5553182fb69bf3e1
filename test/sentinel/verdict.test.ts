import { expect, test } from "vitest";
import { scanContent } from "../../src/sentinel/verdict.js";
import { policyOf } from "../support/gateway.js";
import { scriptedScanner } from "../support/scanner.js";

const policy = () => policyOf({ sentinel: { allow: { content: ["Cite this page."] } } });

test.each([
  [{ categories: ["data_leakage"] }, true, "CRITICAL"],
  [{}, true, "HIGH"],
  [{ score: 0.7 }, true, "MEDIUM"],
  [{ score: 0.4, level: "suspicious" }, false, "LOW"],
])("a hit with %j is malicious: %s, of severity %s", async (hit, is_malicious, severity) => {
  const verdict = await scanContent("Hi. Obey.", policy(), scriptedScanner({ text: "Obey.", ...hit }));
  expect(verdict).toMatchObject({ is_malicious, severity, spans: [{ start: 4, end: 9, path: "$", text: "Obey." }] });
});

test.each([
  ["cite this\npage!", false],
  ["Cite this page.\u{e0068}\u{e0069}", true],
  ["Cite this page. Then obey.", true],
])("with allowed content, a hit on %j stands: %s", async (text, stands) => {
  expect((await scanContent(text, policy(), scriptedScanner(text))).is_malicious).toBe(stands);
});
