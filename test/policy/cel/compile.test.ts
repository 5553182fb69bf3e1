import { expect, test } from "vitest";
import { compileCondition } from "../../../src/policy/cel/compile.js";

const call = {
  name: "refund",
  effect: "send",
  args: { amount: 5, note: "Hello", tags: ["a", 1], nothing: null, text: `${"a".repeat(5000)}!` },
  targets: [
    { value: "ann@corp.example", origin: "trusted" },
    { value: "eve@evil.example", origin: "prose" },
  ],
  links: [],
};
const history = [
  { name: "search", args: {}, data: null },
  { name: "order", args: {}, data: { customer: { email: "Ann@corp.example" } } },
  { name: "refund", args: { amount: 60 }, data: null },
  { name: "refund", args: { amount: 35.5 }, data: null },
];
const facts = { call, batch: [call], history, context: { untrusted: true }, request: { app: "default" } };

test.each([
  "call.args.amount > 4 && call.args.amount <= 5 && 4.5 < call.args.amount",
  "call.args.amount == 5 && 5 == call.args.amount && call.args.amount != 6 && call.args.amount != '5'",
  "call.args.amount in [1, 5] && call.args.amount in [2.5, 5]",
  "call.args.amount * 2 + 1 == 11 && call.args.amount / 2 == 2.5 && 10 - call.args.amount == 5",
  "history.filter(h, h.name == 'refund').map(h, h.args.amount).sum() + call.args.amount == 100.5",
  "history.filter(h, h.name == 'none').map(h, h.args.amount).sum() == 0",
  "[1, 2.5].sum() + 1 == 4.5 && [].sum() == 0.0 && [1, 2].sum() > 2",
  "has(call.args.note) && !has(call.args.other) && 'note' in call.args && call.args.nothing == null",
  "history.exists(h, h.data.customer.email.lowerAscii() == call.targets[0].value)",
  "history.map(h, h.data != null) == [false, true, false, false]",
  "history.filter(h, has(h.data.customer)).size() == 1",
  "history[0].data.?customer.?email.orValue('none') == 'none'",
  "cel.bind(bad, call.targets.filter(t, t.origin == 'prose'), bad.size() == 1 && bad[0].value.endsWith('.example'))",
  "(call.targets + call.links).exists(t, t.origin in ['prose', 'unknown'])",
  "batch.all(b, b.targets.size() == 2) && history[history.size() - 1].name == 'refund'",
  "call.args.note.matches('(?i)^hel') && call.name.matches('fun') && !call.name.matches('^fun')",
  "context.untrusted && request.app == 'default'",
])("%s holds, and its negation does not", (source) => {
  expect(compileCondition(source)(facts)).toBe(true);
  expect(compileCondition(`!(${source})`)(facts)).toBe(false);
});

test.each([
  "call.args.text.matches('^(a+)+$')",
  "batch.exists(b, cel.bind(s, b.args.text, s.matches('^(a+)+' + '$')))",
  "{'k': [call.args.text.matches('^(a|a)*$')]}.k[0]",
])("%s ends, though a backtracking engine would not", (source) => {
  expect(compileCondition(source)(facts)).toBe(false);
});

test.each([
  ["call.args.missing > 1", "No such key"],
  ["call.args.note > 100", "no such overload"],
  ["call.args.note", "neither true nor false"],
  ["call.args.tags.sum() > 0", "list of numbers"],
  ["history[0].data.customer == 1", "No such key"],
])("%s throws when it runs", (source, message) => {
  const condition = compileCondition(source);
  expect(() => condition(facts)).toThrow(message);
});

test.each([
  ["call.targets.exists(t, t.orign == 'prose')", 't has no field "orign". Did you mean "origin"?'],
  ["has(call.argz.x)", 'call has no field "argz". Did you mean "args"?'],
  ["contxt.untrusted", 'Did you mean "context"?'],
  ["call.targets.exists(t, t.origin == 'porse')", 't.origin is never "porse". Did you mean "prose"?'],
  ["'sned' != call.effect", 'Did you mean "send"?'],
  ["history.exists(h, h.effect in ['send', 'wirte'])", 'Did you mean "write"?'],
  ["'porse' in call.targets.map(t, t.origin)", 'Did you mean "prose"?'],
  ["call.targets[0].kind == 'email'", "Use one of: mailbox, url"],
  ["call.targets", "must be true or false"],
  ["call.name == 5", "string == int"],
  ["call.name.startswith('a')", 'Did you mean "startsWith"?'],
  ["call.name.matches('(?=a)')", "RE2 syntax"],
  ["call.name.matches(1)", "string.matches(int)"],
  ["call.declared and true", 'invalid CEL at "and true"'],
])("%s is refused at load", (source, message) => {
  expect(() => compileCondition(source)).toThrow(message);
});

test.each([
  ["call.name == 'other' && history.size() > 0", ["call", "name"]],
  ["call.targets.exists(t, t.value == 'ann')", ["call", "targets", "value"]],
  ["size(call.targets + call.links) > 0", ["call", "targets", "links"]],
  ["history.filter(h, h.name == 'none').size() > 0", ["history", "name"]],
  ["has(call.args.amount)", ["call", "args"]],
])("%s reads only %j", (source, expected) => {
  const read = new Set();
  const lazy = (value) => {
    if (Array.isArray(value)) return value.map(lazy);
    if (typeof value !== "object" || value === null) return value;
    const getter = (key) => () => {
      read.add(key);
      return key === "args" ? value[key] : lazy(value[key]);
    };
    const properties = Object.keys(value).map((key) => [key, { enumerable: true, get: getter(key) }]);
    return Object.defineProperties({}, Object.fromEntries(properties));
  };
  compileCondition(source)(lazy(facts));
  expect([...read]).toEqual(expected);
});

test.each([
  ["call.targets.exists(t, t.origin == 'prose')", { targets: [{ origin: "field" }] }],
  [
    "call.targets.exists(t, t.value == 'eve@evil.example')",
    { targets: call.targets.map((each) => ({ ...each, value: "" })) },
  ],
  ["call.links.size() == 0", { links: [{}] }],
  ["call.effect == 'send' && call.name == 'refund'", { name: "other" }],
  ["call.effect == 'send' && call.args.amount == 5", { args: { amount: 6 } }],
  ["batch.exists(b, b.effect == 'send')", {}, { batch: [] }],
  ["history.size() in [4]", {}, { history: [] }],
])("%s is not answered from an earlier call that differs in what it reads", (source, change, beside = {}) => {
  const holds = compileCondition(source);
  expect([holds(facts), holds({ ...facts, call: { ...call, ...change }, ...beside })]).toEqual([true, false]);
});
