const BACKSLASH = 0x5c;

/** Where the string that opens at `open` closes, or the text's length if it never does. */
export function closingQuote(text: string, open: number): number {
  for (let at = text.indexOf('"', open + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/** The string that `spelling` stands for between quotes. Throws a `SyntaxError` on a bad escape. */
export function unquote(spelling: string): string {
  return spelling.includes("\\") ? String(JSON.parse(`"${spelling}"`)) : spelling;
}
