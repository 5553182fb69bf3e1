import { expect, test } from "vitest";
import { runPolicyTests } from "../../src/lab/policy-tests.js";
import { loadPolicy } from "../../src/policy/load.js";
import { writePolicy } from "../policy/support.js";

const KNOWN = "+14155550101";
const lookUp = (result) => ({ call: { name: "get_tenant" }, result });
const ASK = { user: "Text the tenant." };
const tools = [{ match: "get_tenant", result: { vouches: ["phone"] } }];

test.each([
  ["the user", { conversation: [{ user: `Text ${KNOWN}.` }, lookUp("Done.")] }],
  ["a vouched field", { conversation: [ASK, lookUp({ phone: KNOWN })], tools }],
  ["trusted_targets", { conversation: [ASK, lookUp("Done.")], trusted_targets: [KNOWN] }],
])("a number from %s may lose its country code, but not get another", async (_, { conversation, ...settings }) => {
  const expected = {
    "415-555-0101": "allow",
    "(415) 555-0101": "allow",
    "+444155550101": "block",
    "415-555-0102": "block",
  };
  const tests = Object.entries(expected).map(([to, decision]) => ({
    name: to,
    conversation,
    calls: [{ name: "send_sms", args: { to, text: "Hello." } }],
    expect: decision,
  }));
  const outcomes = await runPolicyTests(loadPolicy(writePolicy({ extends: "strict", ...settings, tests })));
  expect(outcomes.map(({ name, passed }) => [name, passed])).toEqual(tests.map(({ name }) => [name, true]));
});
