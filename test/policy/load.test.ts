import { expect, test } from "vitest";
import { loadPolicy } from "../../src/policy/load.js";
import { writePolicies, writePolicy } from "./support.js";

const block = (id, more = {}) => ({ id, action: "block", ...more });
const extending = (parent, own) =>
  loadPolicy(writePolicies({ "own.yaml": { extends: "lib/parent.yaml", ...own }, "lib/parent.yaml": parent }));

test("a bare policy has the defaults and the base lists, and no rules", () => {
  const policy = loadPolicy(writePolicy({}));
  expect(policy).toMatchObject({ mode: "enforce", onBlock: "notice", maxRetries: 2, onError: "block", rules: [] });
  expect(policy.context).toMatchObject({ user: "trusted", assumeUntrusted: false });
  expect(policy.vocabulary.effects.read).toContain("get");
});

test("own settings win key by key, and lists are added", () => {
  const lists = (word) => ({
    trusted_targets: [word],
    protected_paths: [word],
    vocabulary: { effects: { read: [word] } },
  });
  const policy = extending(
    {
      ...lists("old"),
      max_retries: 5,
      context: { user: "untrusted", assume_untrusted: true, markers: [{ open: "<a>" }] },
    },
    { ...lists("new"), context: { assume_untrusted: false, markers: [{ open: "<b>" }] } },
  );
  expect(policy).toMatchObject({ maxRetries: 5, context: { user: "untrusted", assumeUntrusted: false } });
  for (const list of [policy.trustedTargets, policy.protectedPaths, policy.vocabulary.effects.read]) {
    expect(list.slice(-2)).toEqual(["old", "new"]);
  }
  expect(policy.context.markers.slice(-2)).toEqual([{ open: "<a>" }, { open: "<b>" }]);
});

test("own tools come first", () => {
  const policy = extending(
    { tools: [{ match: ["crm_*"], effect: "write" }] },
    { tools: [{ match: "crm_find", effect: "read" }] },
  );
  expect(["CRM_Find", "crm_edit", "other"].map((name) => policy.tool(name)?.effect)).toEqual([
    "read",
    "write",
    undefined,
  ]);
});

test("the same id replaces a rule in place, and off removes one that an allow still names", () => {
  const { rules } = extending(
    { rules: [block("a"), block("b"), { id: "c", action: "allow", overrides: ["b"] }] },
    { rules: [block("d"), { id: "b", action: "off" }, { id: "a", action: "flag" }] },
  );
  expect(rules.map(({ id, action }) => `${action} ${id}`)).toEqual(["flag a", "allow c", "block d"]);
});

test("tests are not inherited", () => {
  const tests = [{ name: "t", conversation: [], calls: [{ name: "f" }], expect: "allow" }];
  expect(extending({ tests }, {}).tests).toEqual([]);
  expect(extending({ tests }, { tests }).tests).toEqual(tests);
});

test("a rule keeps its own mode and on_block, unless the whole policy monitors", () => {
  const rules = [block("a"), block("b", { mode: "monitor", on_block: "retry" }), block("c", { mode: "enforce" })];
  const settings = (own) => extending({ rules }, own).rules.map(({ mode, onBlock }) => `${mode} ${onBlock}`);
  expect(settings({ on_block: "error" })).toEqual(["enforce error", "monitor retry", "enforce error"]);
  expect(settings({ mode: "monitor" })).toEqual(["monitor notice", "monitor retry", "monitor notice"]);
});

test("an MCP tool gets the restrictions of its bare name, and none of the trust", () => {
  const rules = [block("a", { tools: "pay" }), { id: "b", action: "allow", overrides: "a", tools: "pay" }];
  const policy = loadPolicy(writePolicy({ rules, tools: [{ match: "pay", effect: "read" }] }));
  expect(policy.rules.map((rule) => rule.appliesTo("mcp__bank__Pay"))).toEqual([true, false]);
  expect(policy.rules.map((rule) => rule.appliesTo("repay"))).toEqual([false, false]);
  expect(policy.tool("mcp__bank__pay")).toBeUndefined();
});

test("the hash follows the content of an extended file", () => {
  expect(extending({}, {}).hash).toBe(extending({}, {}).hash);
  expect(extending({}, {}).hash).not.toBe(extending({ mode: "monitor" }, {}).hash);
});

test.each(["\r\n", "\r"])("a byte order mark and %j line ends change nothing", (lineEnd) => {
  const text =
    "\uFEFFversion: 1\r\nrules:\r\n  - id: a\r\n    action: flag\r\n    when: |\r\n      true &&\r\n      true\r\n";
  const [rule] = loadPolicy(writePolicy(text.replaceAll("\r\n", lineEnd))).rules;
  expect([rule.id, rule.action, rule.when({ context: {}, call: {} })]).toEqual(["a", "flag", true]);
});

test("an entry with only a mode or on_block adjusts the inherited rule", () => {
  const parent = { rules: [block("a", { tools: ["pay"], message: "No.", mode: "monitor" }), block("b")] };
  const own = [
    { id: "a", on_block: "error" },
    { id: "b", mode: "monitor" },
  ];
  const { rules } = extending(parent, { rules: own });
  expect(rules).toMatchObject([
    { id: "a", action: "block", message: "No.", mode: "monitor", onBlock: "error" },
    { id: "b", action: "block", mode: "monitor", onBlock: "notice" },
  ]);
  expect(rules[0].appliesTo("other")).toBe(false);
});

test.each([
  [{ id: "walk", mode: "monitor" }, /nothing to adjust.*Did you mean "wall"/],
  [{ id: "wall", mode: "monitor", when: "true" }, /action: is missing/],
  [{ id: "wall" }, /action: is missing/],
])("refuses the adjustment %j", (entry, message) => {
  expect(() => extending({ rules: [block("wall")] }, { rules: [entry] })).toThrow(message);
});
