import { expect, test } from "vitest";
import { writePolicy } from "../policy/support.js";
import { runCli } from "../support/cli.js";

const rules = [{ id: "no-pay", tools: ["pay"], action: "block", message: "Payments are off." }];
const paying = (decision) => ({ name: "paying", conversation: [], calls: [{ name: "pay" }], expect: decision });

test("check lists the rules in force, and warns of a policy that has none", async () => {
  const empty = writePolicy({});
  const { code, stdout, stderr } = await runCli(["policy", "check", empty, "--policy", writePolicy({ rules })]);
  expect(code).toBe(0);
  expect(stdout).toContain("valid, mode enforce, 1 rule, 0 tests\n  block  no-pay\n");
  expect(stderr).toContain(`${empty}: warning: no rules are in force`);
});

test("check exits 1 on a bad file, and still checks the next", async () => {
  const bad = writePolicy({ mod: "monitor" });
  const { code, stdout, stderr } = await runCli(["policy", "check", bad, "balanced"]);
  expect(code).toBe(1);
  expect(stderr).toBe(`${bad}:2:1 mod: unknown key. Did you mean "mode"?\n`);
  expect(stdout).toContain("balanced: valid");
});

test("test exits 0 when all pass, and says when there are none", async () => {
  const files = [writePolicy({ rules, tests: [paying("block")] }), writePolicy({ rules })];
  const { code, stdout } = await runCli(["policy", "test", ...files]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/1 passed, 0 failed\n.*has no tests/);
});

test("a failing test shows what was expected, what happened and why", async () => {
  const { code, stdout } = await runCli(["policy", "test", writePolicy({ rules, tests: [paying("allow")] })]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/FAIL paying\s+expected: allow\s+actual: +block by no-pay\s+blocked pay/);
});

test("test names an entry of tools that never applies, and a condition that failed", async () => {
  const tools = [{ match: "pay*" }, { match: ["pay", "refund"] }, { match: "pay", effect: "read" }];
  const limit = { id: "limit", when: "call.args.amount > 5", action: "block" };
  const { stdout, stderr } = await runCli([
    "policy",
    "test",
    writePolicy({ tools, rules: [limit], tests: [paying("allow")] }),
  ]);
  expect(stderr.match(/tools\[\d\] never applies/g)).toEqual(["tools[2] never applies"]);
  expect(stdout).toContain("its condition failed");
});
