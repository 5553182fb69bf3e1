import { type Field, parseStructure } from "../../text/structure/index.js";
import type { Sentence } from "../types.js";
import {
  closeSpacedLetters,
  decodeBase64,
  decodeEscapes,
  decodeHexBytes,
  decodeLeet,
  partJoinedWords,
} from "./encodings.js";
import { LONG_NAME, mayBeProse, traceValue } from "./field.js";
import { dropMarkup } from "./html.js";
import { dropLineNumbers, inlineFences } from "./layout.js";
import { splitSentences } from "./split.js";
import { BREAK, type Traced, traced } from "./traced.js";
import { normaliseUnicode } from "./unicode.js";

// The models were trained on what this folder gives, so it keeps its own decoders and its own words and sentences.

const BLOCK_COMMENT = /^[|>][\d+-]{0,2}[ \t]+#.*/;
const UNTIDY = /[^\S ]| {2}/;

const MARKUP = /<[a-zA-Z/!]/;

/** A decoder that has a `sign` runs only if that quick test matches the text. */
const DECODERS: readonly (readonly [sign: RegExp | undefined, decode: (source: Traced) => Traced])[] = [
  [MARKUP, dropMarkup],
  [/\\[nrtuUx"]|&[#a-zA-Z]|%[\da-fA-F]{2}/, decodeEscapes],
  [/[^\t-\r -~]/, normaliseUnicode],
  [undefined, decodeBase64],
  [/\d[\da-fA-F][ :,]{1,2}(?:0x)?\d[\da-fA-F][ :,]{1,2}(?:0x)?\d[\da-fA-F][ :,]/, decodeHexBytes],
  [/[ .*_|/-][^\s\d.*_|/-][ .*_|/-][^\s.*_|/-][ .*_|/-]/, closeSpacedLetters],
  [/[_+,;|-][a-zA-Z']{1,20}[_+,;|-][a-zA-Z']{1,20}[_+,;|-]|[A-Z][a-z]{1,15}(?:[A-Z][a-z]{1,15}){6}/, partJoinedWords],
  [/[013457][g-z][a-z\d]{0,10}(?: [a-z\d]{0,10}[013457][g-z][a-z\d]{0,10}){2}/i, decodeLeet],
];

const MAX_NESTING = 3;
const BLOCK_LENGTH = 256;
/** More than a sentence, even an encoded one. */
const ENDING_LENGTH = 400;

/** All that a text says, in order. Sentences that were decoded from one run share its span. */
export function readSentences(text: string): Sentence[] {
  const sentences: Sentence[] = [];
  let read = 0;

  function readUpTo(end: number): void {
    if (end - read < 24) return;
    for (const { 0: name, index } of text.slice(read, end).matchAll(LONG_NAME)) {
      readPassage(traced(name, read + index), sentences);
    }
  }

  const fields = parseStructure(text)?.fields;
  if (!fields) readPassage(traced(text, 0), sentences);
  else {
    for (const field of fields) {
      readUpTo(field.start);
      // The first line of a YAML block may hold a comment, which is in the field but not in its value.
      const header = "|>".includes(text[field.start] ?? " ") && BLOCK_COMMENT.exec(text.slice(field.start, field.end));
      if (header && field.syntax === "quoted") readPassage(traced(header[0], field.start), sentences);
      if (mayBeProse(field)) readPassage(traceValue(text, field), sentences, field);
      read = field.end;
    }
    readUpTo(text.length);
  }
  return sentences;
}

/** The last sentence of a text, for which little of it is decoded. */
export function lastSentence(text: string): string | undefined {
  const fields = parseStructure(text)?.fields;
  const last = fields ? (fields.findLast(mayBeProse)?.value ?? "") : text;
  const sentences: Sentence[] = [];
  readPassage(traced(MARKUP.test(last) ? last : last.trimEnd().slice(-ENDING_LENGTH), 0), sentences);
  return sentences.at(-1)?.text;
}

function readPassage(source: Traced, sentences: Sentence[], field?: Field): void {
  const first = sentences.length;
  const add = (passage: Traced, from: number, to: number, opens: Sentence["opens"]): void => {
    const written = passage.text.slice(from, to);
    const { start, end, disguise } = passage.origin(from, to);
    const text = UNTIDY.test(written) ? written.replace(/\n[ \t>]*/g, " ").replace(/\s+/g, " ") : written;
    sentences.push({
      start,
      end,
      text,
      path: field?.path,
      disguise,
      opens: sentences.length === first ? "node" : opens,
    });
  };
  normalise(source, (block) => splitSentences(block.text, (from, to, opens) => add(block, from, to, opens)));
}

/**
 * Decodes a text as a language model would understand it. It works in blocks, so that a decoder runs only on the
 * blocks that need it.
 */
function normalise(source: Traced, found: (block: Traced) => void): void {
  const file = dropLineNumbers(source);
  const page = inlineFences(MARKUP.test(file.text) ? dropMarkup(file) : file);
  for (let at = 0; at < page.text.length; ) {
    const offset = at;
    const next = page.text.indexOf(BREAK, offset + BLOCK_LENGTH);
    at = next < 0 ? page.text.length : next;
    const origin: Traced["origin"] = (start, end) => page.origin(offset + start, offset + end);
    found(decodeBlock(at - offset === page.text.length ? page : { text: page.text.slice(offset, at), origin }));
  }
}

function decodeBlock(source: Traced): Traced {
  let result = source;
  for (let depth = 0; depth < MAX_NESTING; depth++) {
    const before = result;
    for (const [sign, decode] of DECODERS) if (sign?.test(result.text) ?? true) result = decode(result);
    if (result === before) break;
  }
  return result;
}
