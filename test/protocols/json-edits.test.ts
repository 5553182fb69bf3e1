import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { JsonSource, removeValue, setValue } from "../../src/protocols/json-edits.js";

const insert = (path, value) => ({ kind: "insert", path, json: JSON.stringify(value) });

/** Walks `value`, drawing an action for each member. Returns the value that the collected edits should give. */
function mutate(value, path, draws, edits) {
  if (typeof value !== "object" || value === null) return value;
  const isArray = Array.isArray(value);
  const entries = [];
  for (const [key, member] of isArray ? value.entries() : Object.entries(value)) {
    const action = draws.next().value;
    const at = [...path, key];
    if (action === "insert" && isArray) {
      edits.push(insert(at, "before"));
      entries.push([key, "before"]);
    }
    if (action === "remove") edits.push(removeValue(at));
    else if (action === "set") edits.push(setValue(at, { new: '",' }));
    if (action !== "remove") entries.push([key, action === "set" ? { new: '",' } : mutate(member, at, draws, edits)]);
  }
  if (draws.next().value === "insert") {
    edits.push(isArray ? insert([...path, value.length], "last") : setValue([...path, "an added key"], "last"));
    entries.push(["an added key", "last"]);
  }
  return isArray ? entries.map(([, member]) => member) : Object.fromEntries(entries);
}

describe("JsonSource", () => {
  it("keeps big integers, escapes and spacing around an edit", () => {
    const source = new JsonSource(' { "n": 9223372036854775807, "s": "\\u0041" ,\n "t": [ 1.50, "x" ] }\n');
    expect(source.edit([setValue(["t", 1], "y")])).toBe(source.text.replace('"x"', '"y"'));
    expect(source.at(["n"])).toBe("9223372036854775807");
  });

  it("appends in the order of the edits", () => {
    expect(new JsonSource("[ ]").edit([insert([0], "a"), insert([0], "b")])).toBe('["a","b"]');
  });

  it("ignores the removal of a key that is not there", () => {
    expect(new JsonSource('{"a":1}').edit([removeValue(["b"])])).toBe('{"a":1}');
  });

  it.each([[["b", "c"]], [["a", 5]], [["a", 0, "c"]]])("refuses to set %j, which leads nowhere", (path) => {
    expect(() => new JsonSource('{"a":[1]}').edit([setValue(path, 0)])).toThrow(/an edit's/);
  });

  it("agrees with the same edits made on values", () => {
    const documents = fc.array(fc.jsonValue({ maxDepth: 3 }), { maxLength: 5 });
    const actions = fc.infiniteStream(fc.constantFrom("keep", "keep", "set", "remove", "insert"));
    fc.assert(
      fc.property(documents, actions, fc.nat(2), (value, draws, indent) => {
        const text = JSON.stringify(value, null, indent);
        const edits = [];
        const expected = mutate(JSON.parse(text), [], draws, edits);
        expect(JSON.stringify(JSON.parse(new JsonSource(text).edit(edits)))).toBe(JSON.stringify(expected));
      }),
      { seed: 12, numRuns: 300 },
    );
  });
});
