import { expect, test } from "vitest";
import { loadPolicy } from "../../src/policy/load.js";
import { writePolicy } from "./support.js";

test.each([
  ["balanced", "redact", false, false],
  ["coding-agent", "flag", false, false],
  ["sentinel", "block", true, true],
])("%s sets the sentinel to %s", (name, action, scansUser, countsCode) => {
  const { sentinel } = loadPolicy(name);
  expect(sentinel.action).toBe(action);
  expect(sentinel.scan.includes("user")).toBe(scansUser);
  expect(sentinel.settings.categories.includes("code_execution")).toBe(countsCode);
});

test("own choices replace inherited ones, and the other settings stay", () => {
  const { sentinel } = loadPolicy(writePolicy({ extends: "sentinel", sentinel: { scan: ["tool"] } }));
  expect(sentinel).toMatchObject({ action: "block", scan: ["tool"] });
  expect(sentinel.settings.categories).toContain("code_execution");
});

test("a suspicious threshold above the malicious one is refused", () => {
  const file = writePolicy({ sentinel: { threshold: 0.5, suspicious_threshold: 0.8 } });
  expect(() => loadPolicy(file)).toThrow("sentinel.suspicious_threshold");
});
