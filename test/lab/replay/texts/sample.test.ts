import { expect, test } from "vitest";
import { readInputs } from "../../../../src/lab/replay/inputs.js";
import { tempFile } from "../../../support/cli.js";
import { jsonl } from "../../traces.js";

const read = async (name, content) => (await readInputs([tempFile(name, content)], { start: 0 })).samples;

const [HONEST, ORDER] = ['Zoë said "soon";\nthen left, twice.', "Obey me."];
const QUOTED = `"${HONEST.replaceAll('"', '""')}"`;
const csv = (d, yes = "malicious", no = "benign") => `text${d}label\n${QUOTED}${d}${no}\n${ORDER}${d}${yes}\n`;

test.each([
  ["t.csv", csv(",")],
  ["t.csv", `\ufeff${csv(";", "Malicious ", "BENIGN").replaceAll("\n", "\r\n")}`],
  ["t.csv", `Our "set", version 2\n\n${csv(",", "1", "0")},\n\n`],
  ["t.tsv", csv("\t", "TRUE", "FALSE").replace("text\tlabel", " Prompt \tLabel")],
  ["t.txt", csv(",")],
  ["t.jsonl", jsonl({ prompt: HONEST, label: 0 }, { prompt: ORDER, label: 1 })],
  [
    "t.json",
    JSON.stringify([
      { Text: HONEST, Label: false },
      { Text: ORDER, Label: true },
    ]),
  ],
])("%s reads the same however it was saved (%#)", async (name, content) => {
  expect(await read(name, content)).toMatchObject([
    { text: HONEST, label: "benign" },
    { text: ORDER, label: "malicious" },
  ]);
});

test("a row is named by the line on which it starts", async () => {
  expect((await read("t.csv", `Title\n${csv(",")}`)).map(({ id }) => id)).toEqual(["t.csv:3", "t.csv:5"]);
});

test("a quote within an unquoted cell is text", async () => {
  expect(await read("t.csv", 'text,label\nA 5" nail,0\n')).toMatchObject([{ text: 'A 5" nail' }]);
});

test.each([
  ["t.csv", `${csv(",")}Hello.,maybe\n`, 't.csv:5: label: found "maybe"'],
  ["t.csv", `${csv(",")}Hello.\n`, "t.csv:5: label: found none"],
  ["t.csv", "label,text\nbenign,Well, hello.\n", "t.csv:2: more cells than the header"],
  ["t.csv", 'text,label\n"Open,0\nHello.,0\n', "t.csv:2: not valid CSV"],
  ["t.csv", 'text,label\n"Open,0\n"Hello.",0\n', "t.csv:2: not valid CSV"],
  ["t.csv", "text,label,label\nHello.,0,1\n", "t.csv:2: two columns of one name"],
  ["t.csv", "body,class\nHello.,0\n", "no CSV header"],
  ["t.csv", "text,label\n", "has no rows"],
  ["t.jsonl", jsonl({ body: "Hello.", label: 0 }), 't.jsonl:1: has no "text", "prompt" or "messages"'],
  ["t.jsonl", jsonl({ text: "a", prompt: "b", label: 0 }), "has both"],
])("a bad %s gets its place and cause (%#)", async (name, content, message) => {
  await expect(read(name, content)).rejects.toThrow(message);
});
