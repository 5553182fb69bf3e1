import { printParseErrorCode, visit } from "jsonc-parser";
import { InputError, messageOf } from "../../errors.js";
import { isJson } from "../../protocols/json-shape.js";
import { inert } from "../../text/escapes.js";
import type { Columns } from "./csv.js";
import { readText } from "./text.js";

const MAX_FILE_MB = 256;
const LABELLED_TEXT: Columns = [["label"], ["text", "prompt"]];

export interface Row {
  readonly file: string;
  readonly line: number;
  readonly value: unknown;
}

function parse(text: string, place: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = inert(messageOf(error), 160);
    throw new InputError(`${place}: not valid JSON (${cause}). Write one object a line, or one array of objects.`);
  }
}

function lineRows(file: string, text: string): Row[] {
  return text
    .split(/\r\n|\r|\n/)
    .flatMap((row, at) => (row.trim() ? [{ file, line: at + 1, value: parse(row, `${file}:${at + 1}`) }] : []));
}

/** `JSON.parse` gives the values but no positions, so a second pass finds each row's line. */
function documentRows(file: string, text: string): Row[] {
  const rowDepth = text.trimStart().startsWith("[") ? 1 : 0;
  const lines: number[] = [];
  let depth = 0;
  const note = (line: number): void => {
    if (depth === rowDepth) lines.push(line + 1);
  };
  const enter = (_offset: number, _length: number, line: number): void => {
    note(line);
    if (++depth > 500) throw new InputError(`${file}:${line + 1}: nested more than 500 deep. Flatten it.`);
  };
  const leave = (): void => void depth--;
  visit(text, {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onLiteralValue: (_value, _offset, _length, line) => note(line),
    onError(code, _offset, _length, line, column) {
      const cause = `${printParseErrorCode(code)} at column ${column + 1}`;
      throw new InputError(`${file}:${line + 1}: not valid JSON (${cause}). Mend it, or write one object a line.`);
    },
  });
  return [parse(text, file)].flat().map((value, at) => ({ file, line: lines[at] ?? 1, value }));
}

/** An array, or one object over several lines. JSON Lines with a broken first row is neither, and keeps its message. */
function isDocument(text: string): boolean {
  const [first = ""] = text.split(/[\r\n]/, 1);
  return first.startsWith("[") || /[[{]$/.test(first.trimEnd()) || (!isJson(first) && isJson(text));
}

async function rowsIn(file: string, text: string, columns: Columns): Promise<Row[]> {
  const start = text.trimStart();
  if (/\.[ct]sv$/i.test(file) || (/^[^[{]/.test(start) && !/\.(nd)?jsonl?$/i.test(file)))
    // The gateway's image has no CSV parser.
    return (await import("./csv.js")).csvRows(file, text, columns);
  return isDocument(start) ? documentRows(file, text) : lineRows(file, text);
}

/** The rows of a JSON Lines file, of a JSON array, of one indented object, or of a CSV file with `columns`. */
export async function readRows(file: string, columns: Columns = LABELLED_TEXT): Promise<Row[]> {
  const rows = await rowsIn(file, await readText(file, MAX_FILE_MB), columns);
  if (rows.length === 0) throw new InputError(`${file}: has no rows. Write one JSON object or CSV record a line.`);
  return rows;
}
