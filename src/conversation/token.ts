const JOINED_BEFORE = /(?:[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}_]|[\p{L}\p{N}][-.@/])$/u;
const JOINED_AFTER = /^(?:[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}_]|[-.@/][\p{L}\p{N}]|\/\.\w)/u;

/** Whether a stretch of text is no part of a longer word, address or path. With `inPath`, a folder may come before it. */
export function isWholeToken(text: string, start: number, end: number, inPath = false): boolean {
  const before = text.slice(Math.max(0, start - 2), start);
  const opens = !JOINED_BEFORE.test(before) || (inPath && before.endsWith("/"));
  return opens && !JOINED_AFTER.test(text.slice(end, end + 3));
}

export function hasToken(text: string, token: string): boolean {
  for (let start = text.indexOf(token); start >= 0; start = text.indexOf(token, start + token.length)) {
    if (isWholeToken(text, start, start + token.length)) return true;
  }
  return false;
}
