import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { GatewayError } from "../../src/errors.js";
import { parseJsonDocument } from "../../src/protocols/json-parse.js";

const SEEDED = { seed: 11, numRuns: 300 };

function codeOf(input, maxDepth = 64) {
  try {
    parseJsonDocument(Buffer.from(input), maxDepth);
    return "accepted";
  } catch (error) {
    if (error instanceof GatewayError) return error.code;
    throw error;
  }
}

const punctuation = fc.string({ unit: fc.constantFrom(...'"\\{}[]:,aé'), maxLength: 8 });

describe("parseJsonDocument", () => {
  it("keeps the bytes and reads past a byte order mark", () => {
    const bytes = Buffer.from('\uFEFF{"a": [1]}\r\n');
    const document = parseJsonDocument(bytes, 2);
    expect(document.value).toEqual({ a: [1] });
    expect(document.bytes).toBe(bytes);
  });

  it.each([
    ["an empty body", "", "invalid_json"],
    ["an open string", '{"a":"b', "invalid_json"],
    ["a trailing comma", '{"a":1,}', "invalid_json"],
    ["a doubled colon", '{"a"::1}', "invalid_json"],
    ["a bad escape in a key", '{"\\x":1}', "invalid_json"],
    ["invalid UTF-8", [0x22, 0xc3, 0x28, 0x22], "invalid_json"],
    ["an enormous key", `{"${"k".repeat(20_000)}":1}`, "invalid_json"],
    ["a repeated key", '{"a":1,"a":2}', "duplicate_key"],
    ["a key repeated after a nested object", '{"a":{"b":[{}]},"a":2}', "duplicate_key"],
    ["a repeated __proto__", '{"__proto__":1,"__proto__":2}', "duplicate_key"],
    ["a tower of brackets", "[".repeat(1_000_000), "nesting_too_deep"],
  ])("refuses %s", (_, input, code) => {
    expect(codeOf(input)).toBe(code);
  });

  it("accepts one key in several objects, and keys that differ by case", () => {
    expect(codeOf('{"a":{"a":1},"A":[{"a":1},{"a":"\\"a\\":"}]}')).toBe("accepted");
  });

  it("accepts the depth limit and refuses one more", () => {
    expect([codeOf('[{"a":[]}]', 3), codeOf('[{"a":[]}]', 2)]).toEqual(["accepted", "nesting_too_deep"]);
  });

  it("keeps the body out of its message", () => {
    expect(() => parseJsonDocument(Buffer.from('{"key": sk-secret}'), 8)).toThrow(/^The body is not valid JSON\.$/);
  });

  it("accepts whatever JSON.stringify writes", () => {
    const values = fc.oneof(fc.jsonValue({ maxDepth: 5 }), fc.dictionary(punctuation, fc.array(punctuation)));
    fc.assert(
      fc.property(values, fc.nat(2), (value, indent) => codeOf(JSON.stringify(value, null, indent)) === "accepted"),
      SEEDED,
    );
  });

  it("finds a key repeated in an escaped spelling, whatever lies between", () => {
    fc.assert(
      fc.property(punctuation, fc.jsonValue({ maxDepth: 3 }), (key, between) => {
        const escaped = Array.from(key, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`).join("");
        return codeOf(`[{${JSON.stringify(key)}:${JSON.stringify(between)},"${escaped}" :0}]`) === "duplicate_key";
      }),
      SEEDED,
    );
  });

  it("meets any other text with an error of its own", () => {
    fc.assert(
      fc.property(punctuation, punctuation, (head, tail) => {
        expect(["accepted", "invalid_json", "duplicate_key"]).toContain(codeOf(head + tail));
      }),
      SEEDED,
    );
  });
});
