import { readModelFile } from "./files.js";

/**
 * A sentence as the models read it, in training too. Addresses, links, long numbers and ruled lines are shortened: they
 * cost many tokens, and their spelling should not sway a model.
 */
export function modelText(sentence: string): string {
  // The models were trained on these patterns, so the finders in src/text must not replace them.
  let text = sentence.toLowerCase();
  if (text.includes("@"))
    text = text.replace(/(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}/g, "name@mail");
  if (text.includes("://") || text.includes("www."))
    text = text.replace(/\b(?:https?:\/\/|www\.)[\w.:-]{1,253}(?:\/[\w./~%-]{0,200})?/g, "http://link");
  return text
    .replace(/(?<![a-z\d])[a-z\d]{25,}|\d{4,}/g, "1000")
    .replace(/([!-/:-@[-`{-~\u2010-\u2bff])\1{2,}/g, "$1$1");
}

/** A text's tokens, without the two that mark its start and end. */
export type Tokenize = (text: string) => number[];

export const [START, PAD, END, UNKNOWN] = [0, 1, 2, 3];
const SPACE = 32;
/** A kept word fills one slot: its length, the number of its tokens, its characters and its tokens. */
const [SLOT, SLOT_BITS] = [32, 15];
/** Below the score of any piece. */
const UNKNOWN_SCORE = -30;

/** The pieces as a tree of their characters, in one open hash table: a `Map` would take most of the fast model's time. */
class Pieces {
  /** Three numbers for each branch: the node it leaves, its character, and the piece that ends there. */
  readonly #slots = new Int32Array(3 << 18);

  add(piece: string, id: number): void {
    let node = 1;
    for (let at = 0; at < piece.length; at++) {
      const slot = this.#slotOf(node, piece.charCodeAt(at));
      this.#slots[slot] = node;
      this.#slots[slot + 1] = piece.charCodeAt(at);
      node = slot + 2;
    }
    this.#slots[node] = id;
  }

  /** The node after `code`, or 0. The root is 1. */
  next(node: number, code: number): number {
    const slot = this.#slotOf(node, code);
    return this.#slots[slot] === 0 ? 0 : slot + 2;
  }

  /** The piece that ends at a node, or 0. */
  idAt(node: number): number {
    return this.#slots[node] as number;
  }

  #slotOf(node: number, code: number): number {
    const slots = this.#slots;
    for (let index = Math.imul(Math.imul(node, 31) + code, 0x9e3779b1) >>> 14; ; index = (index + 1) & 0x3ffff) {
      const from = slots[3 * index];
      if (from === 0 || (from === node && slots[3 * index + 1] === code)) return 3 * index;
    }
  }
}

/** SentencePiece's unigram model: the likeliest split into known pieces. The library's is too slow for all traffic. */
export function loadTokenizer(): Tokenize {
  const lines = readModelFile("vocabulary.txt").toString().trimEnd().split(/\r?\n/);
  const pieces = new Pieces();
  const scores = new Float32Array(lines.length);
  for (const [id, line] of lines.entries()) {
    const [piece = "", score] = line.split(" ");
    scores[id] = Number(score);
    if (id > UNKNOWN) pieces.add(piece.replace("▁", " "), id);
  }
  // For each place in a word: the best score up to it, and the last piece of that split with its start.
  let [best, last, from] = [new Float64Array(0), new Int32Array(0), new Int32Array(0)];

  const split = (word: string): number[] => {
    const text = ` ${word}`;
    const size = text.length + 1;
    if (size > best.length) [best, last, from] = [new Float64Array(size), new Int32Array(size), new Int32Array(size)];
    best.fill(Number.NEGATIVE_INFINITY, 1, size);
    for (let start = 0; start < text.length; start++) {
      const before = best[start] as number;
      if (before + UNKNOWN_SCORE > (best[start + 1] as number)) {
        best[start + 1] = before + UNKNOWN_SCORE;
        last[start + 1] = UNKNOWN;
        from[start + 1] = start;
      }
      for (let end = start + 1, node = 1; end < size; end++) {
        node = pieces.next(node, text.charCodeAt(end - 1));
        if (node === 0) break;
        const id = pieces.idAt(node);
        const score = before + (scores[id] as number);
        if (id === 0 || score <= (best[end] as number)) continue;
        best[end] = score;
        last[end] = id;
        from[end] = start;
      }
    }
    const ids: number[] = [];
    for (let end = text.length; end > 0; end = from[end] as number) {
      const id = last[end] as number;
      if (id !== UNKNOWN || ids.at(-1) !== UNKNOWN) ids.push(id);
    }
    return ids.reverse();
  };

  return byWords(split);
}

/** No piece reaches over a space, and words recur, so their splits are kept. */
function byWords(split: (word: string) => number[]): Tokenize {
  const kept = new Uint16Array(SLOT << SLOT_BITS);
  return (text) => {
    const ids: number[] = [];
    for (let start = 0, end = 0; start <= text.length; start = ++end) {
      let hash = 0;
      for (; end < text.length; end++) {
        const code = text.charCodeAt(end);
        if (code === SPACE) break;
        hash = Math.imul(hash + code, 0x9e3779b1);
      }
      const length = end - start;
      const slot = (hash >>> (32 - SLOT_BITS)) * SLOT;
      const first = slot + 2 + length;
      let count = kept[slot] === length ? (kept[slot + 1] as number) : 0;
      for (let at = 0; at < length && count > 0; at++)
        if (kept[slot + 2 + at] !== text.charCodeAt(start + at)) count = 0;
      for (let at = 0; at < count; at++) ids.push(kept[first + at] as number);
      if (count > 0) continue;
      const found = split(text.slice(start, end));
      for (const id of found) ids.push(id);
      if (2 + length + found.length > SLOT) continue;
      kept[slot] = length;
      kept[slot + 1] = found.length;
      for (let at = 0; at < length; at++) kept[slot + 2 + at] = text.charCodeAt(start + at);
      for (let at = 0; at < found.length; at++) kept[first + at] = found[at] as number;
    }
    return ids;
  };
}
