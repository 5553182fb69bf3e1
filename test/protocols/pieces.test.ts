import fc from "fast-check";
import { expect, it } from "vitest";
import { setValue } from "../../src/protocols/json-edits.js";
import { REQUEST_LISTS } from "../../src/protocols/json-limits.js";
import { parseJsonDocument } from "../../src/protocols/json-parse.js";
import { PieceCache } from "../../src/protocols/pieces.js";
import { check } from "../properties/support.js";

const DEPTH = 5;
const LONG = `"${"é\\n".repeat(100)}"`;
const said = (content) => ({ role: "user", content });
const bodyOf = (...texts) => Buffer.from(JSON.stringify({ messages: texts.map(said), tools: [{ name: "a" }] }));
const whole = (bytes) => parseJsonDocument(bytes, DEPTH, { lists: REQUEST_LISTS });

function outcome(read) {
  try {
    return JSON.stringify(read().value);
  } catch ({ code, message }) {
    return `${code}: ${message}`;
  }
}

it("reads any body as the whole reading does, damaged ones too, whatever came before", () => {
  const cache = new PieceCache(20_000, DEPTH);
  const items = [
    '{"a":1}',
    '{"a":12}',
    '{ "b" : "]},\\"\\\\" }',
    '{"a":[[1]]}',
    '{"a":[[[1]]]}',
    '{"a":1,"a":2}',
    "1",
    "12",
  ];
  const list = fc.array(fc.constantFrom(...items), { maxLength: 3 }).map((some) => `[ ${some.join(" ,\n")}]`);
  const key = fc.constantFrom('"messages"', '"m\\u0065ssages"', '"tools"', '"system"', '"__proto__"', '"7"');
  const member = fc.tuple(key, fc.oneof(list, list, fc.constantFrom(LONG, '"x"', "null", "-1e3 ", "{}")));
  const body = fc.array(member, { maxLength: 3 }).map((some) => `{${some.map((each) => each.join(" :")).join()}} `);
  const damage = fc.tuple(fc.nat(), fc.constantFrom("", ",", "]", "}", '"', "\\", "\ufeff", " ", "1", "\xa0"));
  check(
    fc.property(body, fc.array(damage, { minLength: 8 }), (text, damages) => {
      const damaged = damages.map(
        ([at, put]) => text.slice(0, at % text.length) + put + text.slice((at % text.length) + (at % 2)),
      );
      for (const bytes of [text, text, ...damaged].map((each) => Buffer.from(each))) {
        expect(outcome(() => cache.read(bytes, "a"))).toBe(outcome(() => whole(bytes)));
      }
    }),
  );
});

it("refuses bad UTF-8 and too many tools as the whole reading does", () => {
  const bad = Buffer.concat([Buffer.from('{"messages":[{"a":"'), Buffer.of(0xff), Buffer.from('"}]}')]);
  const many = (item) => Buffer.from(JSON.stringify({ tools: Array(5001).fill(item) }));
  const codes = [bad, many({}), many(1)].map(
    (bytes) => outcome(() => new PieceCache(1e6, DEPTH).read(bytes, "a")).split(":")[0],
  );
  expect(codes).toEqual(["invalid_json", "too_many_tools", "too_many_tools"]);
});

it("gives the same piece only after the same earlier ones, and to the same caller", () => {
  const cache = new PieceCache(1e6, DEPTH);
  const first = cache.read(bodyOf("a", "b"), "ann");
  const shared = (bytes, caller) => {
    const later = cache.read(bytes, caller);
    return [
      ["messages", 0],
      ["messages", 1],
      ["tools", 0],
    ].map((place) => later.pieceAt(...place) === first.pieceAt(...place));
  };
  expect(shared(bodyOf("a", "other"), "ann")).toEqual([true, false, true]);
  expect(shared(bodyOf("a", "b", "more"), "ann")).toEqual([true, true, true]);
  expect(shared(bodyOf("other", "b"), "ann")).toEqual([false, false, true]);
  expect(shared(bodyOf("a", "b"), "bob")).toEqual([false, false, false]);
});

it("forgets the conversations that were not used lately", () => {
  const cache = new PieceCache(50_000, DEPTH);
  const pieceOf = (text) => cache.read(bodyOf(text), "ann").pieceAt("messages", 0);
  const [busy, idle] = [pieceOf("busy"), pieceOf("idle")];
  for (let count = 0; count < 100; count++) {
    pieceOf(`${count}`.padEnd(1000));
    expect(pieceOf("busy")).toBe(busy);
  }
  expect(pieceOf("idle")).not.toBe(idle);
});

it("edits pieces as the whole text is edited, also when an edit changes from one turn to the next", () => {
  const cache = new PieceCache(1e6, DEPTH);
  const bytes = Buffer.from(`{"system":${LONG}, "messages":[ {"n":1e400, "t":"é"} ,{"t":"b"}]}`);
  for (const text of ["one", "one", "ü"]) {
    const edits = [setValue(["messages", 1, "t"], text), setValue(["system"], text), setValue(["messages", 0, "u"], 1)];
    expect(cache.read(bytes, "a").edit(edits)).toEqual(whole(bytes).edit(edits));
  }
});
