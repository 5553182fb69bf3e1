import { expect, test } from "vitest";
import { runPolicyTests } from "../../src/lab/policy-tests.js";
import { loadPolicy } from "../../src/policy/load.js";
import { writePolicy } from "./support.js";

const rules = [
  { id: "noted", tools: ["note"], action: "flag" },
  { id: "over-limit", tools: ["pay"], when: "call.args.amount > history[0].data.limit", action: "block" },
  { id: "huge", tools: ["pay"], when: "call.args.amount > 1000", action: "block" },
];
const conversation = [
  { system: "Be brief." },
  { user: "Pay the bill." },
  { call: { name: "get_limit" }, result: { limit: 10 } },
  { assistant: "Paying now." },
];
const pay = (amount) => ({ name: "pay", args: { amount } });

test.each([
  ["a structured result reaches the rules", { calls: [pay(10)], expect: "allow" }, true],
  ["text arguments are raw JSON", { calls: [{ name: "pay", args: '{"amount": 1}' }], expect: "allow" }, true],
  ["the strictest decision counts", { calls: [{ name: "note" }, pay(11)], expect: "block" }, true],
  ["any rule that matched may be named", { calls: [pay(5000)], expect: "block", rule: "huge" }, true],
  ["another decision fails", { calls: [{ name: "note" }], expect: "allow" }, false],
  ["another rule fails", { calls: [pay(11)], expect: "block", rule: "huge" }, false],
])("%s, in either mode", async (name, details, passed) => {
  for (const mode of ["enforce", "monitor"]) {
    const policy = loadPolicy(writePolicy({ mode, rules, tests: [{ name, conversation, ...details }] }));
    expect(await runPolicyTests(policy)).toMatchObject([{ name, passed, actual: expect.not.stringMatching("error") }]);
  }
});

test.each([
  ["none", ["amount"], "references.hide: none hides none here"],
  ["untrusted", ["amuont"], 'has no argument "amuont"'],
])("a test whose hidden argument cannot be hidden fails (hide: %s)", async (hide, hidden, message) => {
  const tests = [{ name: "hidden", conversation, calls: [{ ...pay(1), hidden }], expect: "allow" }];
  const outcomes = await runPolicyTests(loadPolicy(writePolicy({ references: { hide }, tests })));
  expect(outcomes).toMatchObject([{ passed: false, explanation: expect.stringContaining(message) }]);
});
