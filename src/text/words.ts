import { detached } from "./cache.js";
import { unescapeString } from "./escapes.js";
import type { Span } from "./span.js";

/** Letters that addresses, ids and paths are made of. Look-alikes join a Latin word, so that they cannot end it. */
export const ALPHABET = String.raw`\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\u0300-\u036f\p{N}`;

const [GAP, ALPHABETIC, OTHER_SCRIPT, UNSPACED, JOINER] = [1, 2, 3, 4, 5];
const CLASSES: readonly (readonly [RegExp, number])[] = [
  // Invisible characters count, so that text hidden beside a known word makes it another word.
  [/[\p{M}\p{Cf}\p{Co}]/u, JOINER],
  [new RegExp(`[${ALPHABET}]`, "u"), ALPHABETIC],
  [/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u, UNSPACED],
  [/\p{L}/u, OTHER_SCRIPT],
];
const KNOWN_CLASSES = new Uint8Array(0x110000);

/** Apart from its look-up, where a closure would make each character allocate. */
function learnClass(point: number): number {
  KNOWN_CLASSES[point] = CLASSES.find(([pattern]) => pattern.test(String.fromCodePoint(point)))?.[1] ?? GAP;
  return KNOWN_CLASSES[point];
}

/**
 * Visits each word: a run of letters and digits, which ends where the script changes. In a script without spaces,
 * each character is a word.
 *
 * @example "发给ann_42" has 发, 给, ann and 42
 */
export function forEachWord(text: string, visit: (start: number, end: number) => void): void {
  let start = 0;
  let open = GAP;
  for (let at = 0; at < text.length; ) {
    const point = text.codePointAt(at) as number;
    const found = KNOWN_CLASSES[point] || learnClass(point);
    const kind = found === JOINER && open === GAP ? ALPHABETIC : found;
    if (kind !== JOINER && (kind !== open || kind === UNSPACED)) {
      if (open !== GAP) visit(start, at);
      start = at;
      open = kind;
    }
    at += point > 0xffff ? 2 : 1;
  }
  if (open !== GAP) visit(start, text.length);
}

/** In lower case, and of the same length, so that offsets hold. */
export function foldCase(text: string): string {
  return text.replaceAll("İ", "i").toLowerCase();
}

export function wordsIn(text: string): string[] {
  const folded = foldCase(text);
  const words: string[] = [];
  forEachWord(folded, (start, end) => words.push(folded.slice(start, end)));
  return words;
}

/** The same few names of tools and arguments are split many times for each call. */
const IDENTIFIERS = new Map<string, readonly string[]>();
const MAX_IDENTIFIERS = 10_000;

/** The words of an identifier in any style: sendMail, HTTPRequest, send-mail. */
export function wordsOf(identifier: string): readonly string[] {
  const known = IDENTIFIERS.get(identifier);
  if (known) return known;
  const words = wordsIn(identifier.slice(0, 256).replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, " "));
  if (IDENTIFIERS.size >= MAX_IDENTIFIERS) IDENTIFIERS.clear();
  if (identifier.length <= 64) IDENTIFIERS.set(detached(identifier), words);
  return words;
}

export function singular(word: string): string {
  return word.endsWith("s") ? word.replace(/ies$/, "y").replace(/(?<=[^su])s$/, "") : word;
}

/** Each run of `size` neighbouring words. */
export function runsOf(words: readonly string[], size: number): string[][] {
  return words.slice(size - 1).map((_, start) => words.slice(start, start + size));
}

/**
 * The words with a space around each, so that `includes` matches whole words only. It is the same whether or not the
 * text is written as a JSON or YAML string.
 */
export function wordingOf(text: string): string {
  return ` ${wordsIn(unescapeString(text)).join(" ")} `;
}

/** Whether one of the `known` wordings has all of `wording`, word for word. */
export function isHeldBy(known: readonly string[], wording: string): boolean {
  return wording.trim() !== "" && known.some((each) => each.includes(wording));
}

const JOINED_BEFORE = new RegExp(`(?:[${ALPHABET}_]|[${ALPHABET}][-.@/])$`, "u");
const JOINED_AFTER = new RegExp(String.raw`^(?:[${ALPHABET}_]|[-.@/][${ALPHABET}]|/\.\w)`, "u");

/** Whether a stretch of text is no part of a longer word, address or path. With `loose`, a folder or a version may touch it. */
export function isWholeToken(text: string, start: number, end: number, loose = false): boolean {
  const before = text.slice(Math.max(0, start - 2), start);
  const opens = !JOINED_BEFORE.test(before) || (loose && before.endsWith("/"));
  return (
    opens &&
    (!JOINED_AFTER.test(text.slice(end, end + 3)) || (loose && /^@(?:\d|latest)/.test(text.slice(end, end + 7))))
  );
}

export function hasToken(text: string, token: string): boolean {
  for (let start = text.indexOf(token); start >= 0; start = text.indexOf(token, start + token.length)) {
    if (isWholeToken(text, start, start + token.length)) return true;
  }
  return false;
}

const SENTENCE_END = /[.!?]\s|[\n。！？]/;

export function sentencesIn(text: string): string[] {
  return text.split(SENTENCE_END);
}

/** The text before and after a span, as far as its sentence goes and no further than `reach`. */
export function sentenceAround(text: string, { start, end }: Span, reach: number): [before: string, after: string] {
  const before = text.slice(Math.max(0, start - reach), start).split(SENTENCE_END);
  return [before.at(-1) ?? "", text.slice(end, end + reach).split(SENTENCE_END, 1)[0] ?? ""];
}
