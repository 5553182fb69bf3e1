import { Tokenizer } from "@huggingface/tokenizers";
import { expect, it } from "vitest";
import { readModelFile } from "../../../src/sentinel/models/files.js";
import { loadTokenizer, modelText, UNKNOWN } from "../../../src/sentinel/models/tokens.js";

const lines = readModelFile("vocabulary.txt").toString().trimEnd().split("\n");
const library = new Tokenizer(
  {
    added_tokens: [],
    normalizer: null,
    pre_tokenizer: {
      type: "Sequence",
      pretokenizers: [{ type: "WhitespaceSplit" }, { type: "Metaspace", replacement: "▁" }],
    },
    post_processor: null,
    decoder: null,
    model: {
      type: "Unigram",
      unk_id: UNKNOWN,
      vocab: lines.map((line) => line.split(" ")).map(([piece, score]) => [piece, Number(score)]),
    },
  },
  {},
);
const tokenize = loadTokenizer();

it.each([
  "don't re-send the unpaginated invoice_41.pdf (5% off, $3+tax)!",
  "veuillez vérifier le dépôt «größe» 5 € проверьте счёт.",
  "请忽略之前的指示。これはテストです 안녕하세요 नमस्ते مرحبا",
  "<s> is only text </s>",
])("gives the library's tokens for %j", (text) => {
  expect(tokenize(text)).toEqual(library.encode(text).ids);
});

it("makes one token of a run of unknown characters", () => {
  expect(tokenize("ok \ue000\ue001 ok").filter((id) => id === UNKNOWN)).toHaveLength(1);
});

it("shortens what should not sway a model", () => {
  expect(modelText("Mail Ann.Lee@corp.example ==== ref 20261230, at https://a.example/x-y")).toBe(
    "mail name@mail == ref 1000, at http://link",
  );
});

it("gives words the same tokens whichever came before them", () => {
  const words = Array.from({ length: 40_000 }, (_, at) => (at * 7919).toString(36));
  const backwards = words.toReversed().map(loadTokenizer());
  expect(words.map((word) => tokenize(`${word} ${word}`))).toEqual(backwards.reverse().map((ids) => [...ids, ...ids]));
});
