import type { Field, Structure, Syntax } from "./types.js";

// JSON allows these unescaped, but YAML does not.
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

const oneLine = (value: string): string => value.replace(/[\r\n]+/g, " ");

const WRITERS: Readonly<Record<Syntax, (value: string) => string>> = {
  // One spelling that JSON, YAML and Python all read alike.
  quoted: (value) =>
    JSON.stringify(value).replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`),
  identifier: (value) => value.replace(/\W/g, "_").replace(/^(?=\d|$)/, "_"),
  csv: (value) => `"${value.replaceAll('"', '""')}"`,
  markdown: (value) => oneLine(value).replaceAll("|", "\\|").replace(/\\$/, "\\ "),
  line: oneLine,
  body: (value) => value,
  // The blank line keeps the new text from reading as more headers.
  "unseparated-body": (value) => `\n${value}`,
};

/**
 * The text to put in place of the field's span so that the document stays valid. What the place cannot hold, such as
 * a line break in a header, is flattened.
 */
export function replaceValue(_structure: Structure, field: Field, value: string): string {
  const written = WRITERS[field.syntax](value);
  return field.escaped ? JSON.stringify(written).slice(1, -1) : written;
}
