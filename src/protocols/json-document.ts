import { GatewayError } from "../errors.js";

/** A JSON body that every parser reads the same way. */
export interface JsonDocument {
  readonly bytes: Uint8Array;
  readonly text: string;
  readonly value: unknown;
}

const QUOTE = 0x22;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

/** V8 hashes longer strings by their length alone, so many such keys would cost quadratic time. */
const MAX_KEY_LENGTH = 16_383;

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Throws `invalid_json`, `duplicate_key` or `nesting_too_deep`. */
export function parseJsonDocument(bytes: Uint8Array, maxDepth: number): JsonDocument {
  let text: string;
  try {
    text = utf8.decode(bytes);
  } catch {
    throw new GatewayError("invalid_json", "The body is not valid UTF-8.");
  }
  return { bytes, text, value: parseJson(text, maxDepth) };
}

/** The same checks, for text that is already decoded. */
export function parseJson(text: string, maxDepth: number): unknown {
  // The scan goes first, so that a tower of brackets is refused before it is built.
  scan(text, maxDepth);
  return parse(text);
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the body, which must stay out of logs.
    throw new GatewayError("invalid_json", "The body is not valid JSON.");
  }
}

/** Checks depth and keys only. It ends on any text, and leaves the grammar to `JSON.parse`. */
function scan(text: string, maxDepth: number): void {
  const outer: (Set<string> | undefined)[] = [];
  let keys: Set<string> | undefined;
  let open = 0;
  let close = 0;
  for (let at = 0; at < text.length; at++) {
    switch (text.charCodeAt(at)) {
      case QUOTE:
        open = at;
        close = closingQuote(text, at);
        at = close;
        break;
      case COLON:
        // Without a fresh string before it, the colon is a syntax error.
        if (close === 0) return;
        keys ??= new Set();
        addKey(keys, text.slice(open + 1, close), open);
        close = 0;
        break;
      case OPEN_ARRAY:
      case OPEN_OBJECT:
        if (outer.push(keys) > maxDepth) {
          throw new GatewayError("nesting_too_deep", `The body nests deeper than the limit of ${maxDepth} levels.`);
        }
        keys = undefined;
        break;
      case CLOSE_ARRAY:
      case CLOSE_OBJECT:
        keys = outer.pop();
    }
  }
}

function closingQuote(text: string, open: number): number {
  for (let at = text.indexOf('"', open + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

function addKey(keys: Set<string>, spelling: string, offset: number): void {
  const key = spelling.includes("\\") ? String(parse(`"${spelling}"`)) : spelling;
  if (key.length > MAX_KEY_LENGTH) {
    throw new GatewayError(
      "invalid_json",
      `The key at character ${offset} is longer than ${MAX_KEY_LENGTH} characters.`,
    );
  }
  if (keys.has(key)) {
    throw new GatewayError(
      "duplicate_key",
      `The key ${quoteBriefly(key)} appears twice in one object (character ${offset}). Send it once.`,
    );
  }
  keys.add(key);
}

/** Shows a name from traffic in an error message. */
export function quoteBriefly(name: string): string {
  return JSON.stringify(name.length > 40 ? `${name.slice(0, 40)}…` : name);
}
