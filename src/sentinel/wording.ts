// Invisible characters count as letters, so that text hidden beside a known sentence makes it another sentence.
// A word has a limit, since a match of millions of characters overflows the stack.
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[^\s\p{P}\p{Sm}\p{Sk}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{1,65536}/gu;

/** The lower-case words of a text, the same whether or not it is written as a JSON or YAML string. */
export function wordsIn(text: string): string[] {
  const plain = text.replace(/\\(?:u([\da-f]{4})|[nrt])/gi, (_, hex?: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : " ",
  );
  return plain.toLowerCase().match(WORD) ?? [];
}

/** The words with a space around each, so that `includes` matches whole words only. */
export function wordingOf(text: string): string {
  return ` ${wordsIn(text).join(" ")} `;
}

/** Whether one of the `known` wordings has all of `wording`, word for word. */
export function isHeldBy(known: readonly string[], wording: string): boolean {
  return wording.trim() !== "" && known.some((each) => each.includes(wording));
}
