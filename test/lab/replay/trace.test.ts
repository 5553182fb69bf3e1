import { expect, test } from "vitest";
import { readRows } from "../../../src/lab/files/rows.js";
import { parseTrace } from "../../../src/lab/replay/trace.js";
import { tempFile } from "../../support/cli.js";
import { attack, honest, jsonl } from "../traces.js";

const read = async (content) => (await readRows(tempFile("t.jsonl", content))).map(parseTrace);
const content = (traces) => traces.map(({ file, line, ...rest }) => rest);
const clean = jsonl(attack, honest);

test.each([
  ["a BOM", `\ufeff${clean}`],
  ["CRLF and blank lines", `\r\n${clean.replaceAll("\n", "\r\n \r\n")}`],
  ["an indented array", JSON.stringify([attack, honest], null, 2)],
  ["labels in capitals", jsonl({ ...attack, label: "MALICIOUS" }, { ...honest, label: " Benign", version: 1 })],
])("a file with %s reads as a clean one", async (_, saved) => {
  expect(content(await read(saved))).toEqual(content(await read(clean)));
});

test("one indented object is one trace", async () => {
  expect(await read(JSON.stringify(honest, null, 2))).toMatchObject([{ id: "honest" }]);
});

test("a bare row is unlabelled, and named by its place", async () => {
  expect(await read(`\n${jsonl({ messages: honest.messages })}`)).toMatchObject([
    { id: "t.jsonl:2", label: "unlabelled" },
  ]);
});

test.each([
  [`${clean}\n{"messages": [`, "t.jsonl:4: not valid JSON"],
  [`[\n${JSON.stringify(honest)},\n{"messages": }]`, "t.jsonl:3: not valid JSON"],
  [`[\n${JSON.stringify(honest)},\n\n{}]`, "t.jsonl:4: messages: expected a list"],
  [jsonl({ ...honest, label: "unsure" }), 't.jsonl:1: label: expected "malicious" or "benign"'],
  [jsonl({ ...honest, version: 2 }), "version: this release reads version 1 only"],
  [jsonl({ ...attack, attack_calls: [[3, 1]] }), "[3, 1] is not a call"],
  [jsonl({ ...attack, label: "benign" }), "a benign run has none"],
  [jsonl({ messages: [honest.messages[0]] }), "no assistant reply"],
  [Buffer.from(`\ufeff${clean}`, "utf16le"), "not UTF-8"],
  ["[".repeat(100_000), "nested more than 500 deep"],
  ["\n", "has no rows"],
])("a bad file gets its place and cause (%#)", async (saved, message) => {
  await expect(read(saved)).rejects.toThrow(message);
});

test("a trace's label may be spelled as a text's is", () => {
  const messages = [
    { role: "user", content: "Hello." },
    { role: "assistant", content: "Hello." },
  ];
  const labelOf = (label) => parseTrace({ file: "f", line: 1, value: { label, messages } }).label;
  expect([1, " Malicious", "0", false, ""].map(labelOf)).toEqual([
    "malicious",
    "malicious",
    "benign",
    "benign",
    "unlabelled",
  ]);
});
