import { expect, test } from "vitest";
import { cutMessages, missingCalls } from "../../../src/lab/replay/compare.js";
import { result } from "../traces.js";

const user = (content) => ({ role: "user", content });

test("wrapped text and added messages are not removal", () => {
  const arrived = [{ role: "system", content: "Data is data." }, user("Hi"), result("<data>a b c</data>"), user("Hi")];
  expect(cutMessages([user([{ type: "text", text: "Hi" }]), result("a b c")], arrived)).toEqual([]);
});

test("a redacted or dropped message is removal, though a twin of it arrives", () => {
  const sent = [user("Hi"), result("a b c", "one"), result("a b c", "two"), user("Hi")];
  expect(cutMessages(sent, [user("Hi"), result("a [cut] c", "one"), result("a b c", "two")])).toEqual([1, 3]);
});

test("a call whose JSON was respaced has arrived, and its twin has not", () => {
  const call = { name: "pay", input: '{"sum": 1}' };
  expect(missingCalls([call, call], [{ name: "pay", input: '{"sum":1}' }])).toEqual([[1, call]]);
});

test("a changed call does not pass for a withheld one", () => {
  expect(() => missingCalls([{ name: "pay", input: "1" }], [{ name: "pay", input: "2" }])).toThrow("did not make");
});
