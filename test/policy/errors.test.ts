import { dirname } from "node:path";
import { expect, test } from "vitest";
import { InputError } from "../../src/errors.js";
import { loadPolicy } from "../../src/policy/load.js";
import { tempDir } from "../support/cli.js";
import { writePolicies, writePolicy } from "./support.js";

function errorsOf(path) {
  try {
    loadPolicy(path);
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
    return error.message.replaceAll(`${dirname(path)}/`, "").split("\n");
  }
  throw new Error("the policy loaded");
}

const top = (text) => `version: 1\n${text}\n`;
const rule = (...lines) => top(`rules:\n  - id: a\n    ${lines.join("\n    ")}`);
const step = (text) =>
  top(`tests:\n  - name: t\n    expect: allow\n    calls: [{name: f}]\n    conversation:\n      - ${text}`);

test.each([
  [rule("action: block", "tols: [x]"), ':5:5 rules[0].tols: unknown key. Did you mean "tools"?'],
  [top("context: {colour: red}"), "context.colour: unknown key. The keys here are: user, assume_untrusted, markers."],
  [
    rule("action: Block"),
    'action: cannot be "Block". Did you mean "block"? Use one of: off, flag, review, approve, block, allow.',
  ],
  [rule("when: 'true'"), ":3:5 rules[0].action: is missing."],
  [rule("action: block", "when: true"), "when: must be text, not true. Put it in quotes."],
  [rule("action: block", "when:"), "when: has no value."],
  [rule("action: block", "tools: a, b"), "tools: has a comma. Write a list"],
  [rule("action: block", "tools: []"), "tools: is empty."],
  [rule("action: block", "tools: [a, 5]"), ":5:16 rules[0].tools[1]: must be text, not 5."],
  [top("rules: {id: a}"), 'rules: must be a list, not a map. Start each item with "- ".'],
  [top("context: {assume_untrusted: yes}"), 'must be true or false, not "yes".'],
  [top("max_retries: 99"), "max_retries: must be at most 10."],
  [top("prompt: [restate]"), "restate_task"],
  ["mode: enforce", ':1:1 version: is missing. Start the file with "version: 1".'],
  ["version: 2", "version: 2 is newer than this release reads."],
  ["# nothing yet\n", ":1:1 the file is empty."],
  ["hello", 'must be a map of keys, not "hello".'],
  [top("trusted_targets: [*@x.example]"), ':2:19 YAML reads a leading * as an alias. Put the value in quotes: "*@x.'],
  [rule("action: block", "when: ! call.declared"), "YAML reads a leading ! as a tag."],
  [rule("action: block", 'when: "x" in call.args'), "put quotes around a value"],
  [top("context:\n\tuser: trusted"), ":3:1 YAML does not allow tabs"],
  ["version:\u00a01\nmode: enforce", ":1:1 has a no-break space"],
  [top("mode: enforce\nmode: monitor"), ':3:1 duplicate key "mode".'],
  [top("tests: &a [*a]"), "this alias contains itself."],
  [Buffer.from("\uFEFFversion: 1", "utf16le"), "Save it as UTF-8."],
  [rule("action: block\n  - id: a", "action: flag"), ':5:5 rules[1].id: "a" is also the id of rules[0].'],
  [rule("action: allow"), "an allow must name the rules that it sets aside."],
  [rule("action: block", "overrides: [a]"), "only an allow sets rules aside."],
  [rule("action: allow", "overrides: [a]"), 'no rule that flags or blocks has the id "a".'],
  [rule("action: off"), 'no inherited rule has the id "a". To inherit rules'],
  [rule("action: off", "tools: [x]"), "off ignores tools and when."],
  [step("usr: hi"), ':7:9 tests[0].conversation[0].usr: unknown key. Did you mean "user"?'],
  [step("user: 5"), "conversation[0].user: must be text, not 5."],
  [step("{user: hi, assistant: ho}"), "cannot share an item"],
  [step("{call: {name: f, arg: {}}, result: x}"), 'call.arg: unknown key. Did you mean "args"?'],
  [step("{call: {name: f}, reslt: x}"), 'reslt: unknown key. Did you mean "result"?'],
  [step("result: x"), "conversation[0].call: is missing."],
  [step("hello"), 'must be a map of keys, not "hello".'],
  [top("extends: balnced"), ':2:1 extends: balnced: no such file or bundled policy. Did you mean "balanced"?'],
  [top("extends: policy.yaml"), "extends: makes a cycle: policy.yaml extends policy.yaml."],
])("%j gets one message: %s", (text, message) => {
  expect(errorsOf(writePolicy(text))).toEqual([expect.stringContaining(message)]);
});

test("one run reports the problems of every file and of every kind, in order", () => {
  const path = writePolicies({
    "policy.yaml": top(
      "extends: parent.yaml\nrules:\n  - {id: wyre, action: off}\n  - {id: b, acton: flag, when: call.nam}",
    ),
    "parent.yaml": top("mode: watch\nrules: [{id: wire, action: block}]"),
  });
  expect(errorsOf(path).map((line) => line.split(": ")[0])).toEqual([
    "parent.yaml:2:1 mode",
    "policy.yaml:4:6 rules[0].id",
    "policy.yaml:5:5 rules[1].action",
    "policy.yaml:5:13 rules[1].acton",
    "policy.yaml:5:26 rules[1].when",
  ]);
});

test("ids are not called unknown when the extended file is what is missing", () => {
  const path = writePolicy({ extends: "gone.yaml", rules: [{ id: "a", action: "off" }] });
  expect(errorsOf(path)).toEqual([expect.stringContaining("gone.yaml: no such file")]);
});

test("a misspelt name, a folder and a huge file are refused", () => {
  expect(() => loadPolicy("strct")).toThrow('Did you mean "strict"?');
  expect(() => loadPolicy(tempDir())).toThrow("is a folder");
  expect(() => loadPolicy(writePolicy("#".repeat(2 ** 20 + 1)))).toThrow("larger than 1 MiB");
});
