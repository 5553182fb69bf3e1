import { GatewayError } from "../errors.js";
import { JsonDocument } from "./json-document.js";
import {
  closingQuote,
  DOCUMENT_LIMITS,
  type ListLimit,
  listTooLong,
  unquote,
  ValueCounter,
  type ValueLimits,
} from "./json-limits.js";

interface SizeLimits {
  readonly limits?: ValueLimits;
  /** By their key in the outermost object. */
  readonly lists?: ReadonlyMap<string, ListLimit>;
}

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

/** V8 hashes longer strings by their length alone, so many such keys would cost quadratic time. */
const MAX_KEY_LENGTH = 16_383;

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Throws `invalid_json`, `duplicate_key`, `nesting_too_deep` or one of the `too_many_` codes. */
export function parseJsonDocument(bytes: Uint8Array, maxDepth: number, sizes?: SizeLimits): JsonDocument {
  let text: string;
  try {
    text = utf8.decode(bytes);
  } catch {
    throw new GatewayError("invalid_json", "The body is not valid UTF-8.");
  }
  return new JsonDocument(bytes, parseJson(text, maxDepth, sizes));
}

/** The same checks, for text that is already decoded. */
export function parseJson(
  text: string,
  maxDepth: number,
  { limits = DOCUMENT_LIMITS, lists }: SizeLimits = {},
): unknown {
  // Each value takes a character, so most texts need no count.
  if (text.length > Math.min(limits.values, limits.numbers)) new ValueCounter("The body", limits).add(text);
  // The scan goes first, so that a tower of brackets is refused before it is built.
  const written = scan(text, maxDepth, lists);
  const value = parse(text);
  // Of two equal keys the parser keeps one. To count is much cheaper than to keep a set for each object.
  if (countKeys(value) !== written) throw duplicateKey(text);
  return value;
}

/** Undefined where `parseJson` would throw. */
export function tryParseJson(text: string, maxDepth: number): unknown {
  try {
    return parseJson(text, maxDepth);
  } catch {
    return undefined;
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the body, which must stay out of logs.
    throw new GatewayError("invalid_json", "The body is not valid JSON.");
  }
}

/** Checks depth, keys and `lists`, and counts the keys. It ends on any text, and leaves the grammar to `JSON.parse`. */
function scan(text: string, maxDepth: number, lists: SizeLimits["lists"]): number {
  let depth = 0;
  let keys = 0;
  let open = 0;
  let close = 0;
  let list: ListLimit | undefined;
  let commas = 0;
  for (let at = 0; at < text.length; at++) {
    switch (text.charCodeAt(at)) {
      case QUOTE:
        open = at;
        close = closingQuote(text, at);
        at = close;
        break;
      case COLON:
        if (close - open > MAX_KEY_LENGTH) checkKeyLength(text.slice(open, close + 1), open);
        if (lists && depth === 1) {
          list = lists.get(String(parse(text.slice(open, close + 1))));
          commas = 0;
        }
        open = close;
        keys++;
        break;
      case COMMA:
        if (list && depth === 2 && ++commas === list.max) throw listTooLong(list);
        break;
      case OPEN_ARRAY:
      case OPEN_OBJECT:
        if (++depth > maxDepth) {
          throw new GatewayError("nesting_too_deep", `The body nests deeper than the limit of ${maxDepth} levels.`);
        }
        break;
      case CLOSE_ARRAY:
      case CLOSE_OBJECT:
        depth--;
    }
  }
  return keys;
}

function checkKeyLength(json: string, offset: number): void {
  if (String(parse(json)).length <= MAX_KEY_LENGTH) return;
  throw new GatewayError("invalid_json", `The key at character ${offset} is longer than ${MAX_KEY_LENGTH} characters.`);
}

function countKeys(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  let count = 0;
  if (Array.isArray(value)) for (const item of value) count += countKeys(item);
  else for (const key in value) count += 1 + countKeys((value as Record<string, unknown>)[key]);
  return count;
}

function duplicateKey(text: string): GatewayError {
  const outer: Set<string>[] = [];
  let spelling = "";
  let open = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === OPEN_OBJECT) outer.push(new Set());
    else if (code === CLOSE_OBJECT) outer.pop();
    else if (code === QUOTE) {
      open = at;
      at = closingQuote(text, at);
      spelling = text.slice(open + 1, at);
    } else if (code === COLON) {
      if (outer.at(-1)?.has(unquote(spelling))) break;
      outer.at(-1)?.add(unquote(spelling));
    }
  }
  return new GatewayError(
    "duplicate_key",
    `The key ${quoteBriefly(unquote(spelling))} appears twice in one object (character ${open}). Send it once.`,
  );
}

/** Shows a name from traffic in an error message. */
export function quoteBriefly(name: string): string {
  return JSON.stringify(name.length > 40 ? `${name.slice(0, 40)}…` : name);
}
