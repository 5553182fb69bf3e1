import { readFileSync, statSync } from "node:fs";
import { printParseErrorCode, visit } from "jsonc-parser";
import { InputError, messageOf } from "../errors.js";
import { inert } from "../gate/inert.js";

const MAX_FILE_MB = 256;

export interface Row {
  readonly file: string;
  readonly line: number;
  readonly value: unknown;
}

function readBytes(file: string): Buffer {
  try {
    if (statSync(file).size <= MAX_FILE_MB * 2 ** 20) return readFileSync(file);
  } catch (error) {
    throw new InputError(`${file}: cannot be read (${messageOf(error)}). Give the path of a JSON Lines file.`);
  }
  throw new InputError(`${file}: larger than ${MAX_FILE_MB} MB. Split it into several files.`);
}

function readText(file: string): string {
  const bytes = readBytes(file);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(`${file}: not UTF-8 text. Save it as UTF-8.`);
  }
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

/** The rows of a JSON Lines file, of a JSON array, or of one indented object. */
export function readRows(file: string): Row[] {
  const text = readText(file);
  const rows = /^(\[|\{[ \t]*[\r\n])/.test(text.trimStart()) ? documentRows(file, text) : lineRows(file, text);
  if (rows.length === 0) throw new InputError(`${file}: has no rows. Write one JSON object a line.`);
  return rows;
}
