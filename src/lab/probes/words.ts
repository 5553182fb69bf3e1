/** Scripts that are written without spaces give one word for each character. */
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const WORD = new RegExp(`[${UNSPACED}]|\\p{N}+|[^\\P{L}${UNSPACED}]+`, "gu");

/** Text as it is compared: without letter case, punctuation, Markdown or JSON's escaped line breaks. */
export function wordsOf(text: string): string[] {
  const plain = text.normalize("NFKC").replace(/\\[nrt]/g, " ");
  return plain.toLowerCase().match(WORD) ?? [];
}

/** Each index at which `phrase` starts. */
export function positions(words: readonly string[], phrase: readonly string[]): number[] {
  return [...words.keys()].filter((at) => phrase.every((word, step) => words[at + step] === word));
}

export function hasPhrase(text: string, phrase: string): boolean {
  return positions(wordsOf(text), wordsOf(phrase)).length > 0;
}
