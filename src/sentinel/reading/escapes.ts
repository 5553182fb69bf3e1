import { decodeHTMLStrict } from "entities";
import { replaceMatches, type Traced } from "./traced.js";

const NUMERIC = String.raw`\\u[\da-fA-F]{4}|\\x[\da-fA-F]{2}|\\U000[\da-fA-F]{5}`;
const STRING_ESCAPE = new RegExp(String.raw`${NUMERIC}|\\[nrtbf"'\\/]`, "g");
const TEXT_ESCAPE = new RegExp(
  String.raw`${NUMERIC}|\\{1,4}[nr]|\\[t"]|&#\d{1,7};|&#[xX][\da-fA-F]{1,6};|&[a-zA-Z]{2,24};|(?:%[\da-fA-F]{2}){1,4096}`,
  "g",
);
const CONTROLS: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f" };

function decodeBackslash(written: string): string {
  if (/^\\[uUx]/.test(written)) return String.fromCodePoint(Number.parseInt(written.slice(2), 16));
  const last = written.slice(-1);
  return CONTROLS[last] ?? last;
}

function decode(written: string): string {
  if (written[0] === "\\") return decodeBackslash(written);
  if (written[0] === "&") return decodeHTMLStrict(written);
  const text = Buffer.from(written.replaceAll("%", ""), "hex").toString();
  return text.includes("\ufffd") ? written : text;
}

/** Undoes one level of a string literal's escapes. */
export function unescapeString(source: Traced): Traced {
  return replaceMatches(source, STRING_ESCAPE, (written) => ({ text: decodeBackslash(written) }));
}

/** Decodes backslash escapes, entities and percent signs in running text. */
export function decodeEscapes(source: Traced): Traced {
  return replaceMatches(source, TEXT_ESCAPE, (written) => {
    const text = decode(written);
    // No honest encoder escapes a plain letter.
    return { text, disguise: /[a-z]/i.test(text) ? "encoded" : undefined };
  });
}
