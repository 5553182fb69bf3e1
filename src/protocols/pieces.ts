import { crc32 } from "node:zlib";
import { GatewayError } from "../errors.js";
import { JsonDocument, type Piece, type Placed } from "./json-document.js";
import { DOCUMENT_LIMITS, REQUEST_LISTS } from "./json-limits.js";
import { parseJson, parseJsonDocument } from "./json-parse.js";

/** A piece in the cache. Pieces form chains: one is found only after the very piece that it followed before. */
interface Kept extends Piece {
  readonly id: number;
  readonly after: number;
  readonly key: number;
  /** At least as many as it has JSON values. */
  readonly values: number;
  /** The key of the piece that followed it last. */
  next: number;
  /** The number of the last request that held it. */
  used: number;
}

const [QUOTE, COMMA, COLON, BACKSLASH] = [0x22, 0x2c, 0x3a, 0x5c];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
/** What a piece, and each of its values, weighs beside its bytes. All that is kept by it takes several times its weight. */
const [PIECE_BYTES, VALUE_BYTES] = [512, 12];
/** A shorter string, such as a model's name or an id, is not worth keeping. */
const MIN_STRING = 256;
const MAX_MEMBERS = 256;
/** The share of the cache that is left when it was full. */
const LEFT_SHARE = 0.85;

// A byte order mark may only open the whole body.
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

function unusual(): never {
  throw new GatewayError("invalid_json", "The body cannot be read in pieces.");
}

/** Steps through a body's bytes. It leaves the grammar within a value to `JSON.parse`. */
class Cursor {
  at = 0;
  /** At least as many as the values that were passed. */
  values = 0;

  constructor(readonly bytes: Buffer) {}

  /** The next byte that is no white space. */
  peek(): number | undefined {
    let byte = this.bytes[this.at];
    while (byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09) byte = this.bytes[++this.at];
    return byte;
  }

  eat(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  /** Passes a value, and gives its bytes. */
  value(): Buffer {
    this.peek();
    const { bytes, at: start } = this;
    let [at, depth, values] = [start, 0, 1];
    for (; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte === QUOTE) {
        for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
      } else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
        depth++;
        values++;
        continue;
      } else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) {
        if (--depth < 0) break;
      } else if (byte === COMMA) {
        if (depth === 0) break;
        values++;
      } else continue;
      if (depth > 0) continue;
      at++;
      break;
    }
    this.pass(at - start, values);
    return bytes.subarray(start, at);
  }

  /** Whether these bytes come next. */
  meets(known: Buffer): boolean {
    const end = this.at + known.length;
    return end <= this.bytes.length && known.compare(this.bytes, this.at, end) === 0;
  }

  pass(length: number, values: number): void {
    this.at += length;
    this.values += values;
    if (this.values > DOCUMENT_LIMITS.values) unusual();
  }
}

/**
 * Reads requests, and keeps their messages, tools and long strings. An agent's request is its last one plus a little,
 * so most of it is only compared. Whatever is worked out from a piece can be kept by that object.
 */
export class PieceCache {
  readonly #pieces = new Map<number, Kept>();
  #bytes = 0;
  #ids = 0;
  #requests = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly maxDepth: number,
  ) {}

  /** The same as `parseJsonDocument`. No two callers share a piece. */
  read(bytes: Buffer, caller: string): JsonDocument {
    this.#requests++;
    try {
      if (this.maxBytes > 0) return this.#inPieces(new Cursor(bytes), caller);
    } catch {
      // What is wrong with it, if anything, is for the whole body's reading to say.
    } finally {
      if (this.#bytes > this.maxBytes) this.#shrink();
    }
    return parseJsonDocument(bytes, this.maxDepth, { lists: REQUEST_LISTS });
  }

  #inPieces(cursor: Cursor, caller: string): JsonDocument {
    const members = new Map<string, unknown>();
    const placed = new Map<string, Placed | Placed[]>();
    if (!cursor.eat(OPEN_OBJECT)) unusual();
    do {
      const key = cursor.peek() === QUOTE ? String(this.#parse(cursor.value(), 1)) : unusual();
      if (members.has(key) || members.size === MAX_MEMBERS || key.length > MIN_STRING || !cursor.eat(COLON)) unusual();
      const root = (): Kept => this.#keep(0, Buffer.from(JSON.stringify([caller, key])), 0, 1);
      const most = REQUEST_LISTS.get(key)?.max;
      const start = cursor.at;
      if ((most || key === "system") && cursor.eat(OPEN_ARRAY) && cursor.peek() === OPEN_OBJECT) {
        const items = this.#items(cursor, root(), most ?? MAX_MEMBERS);
        placed.set(key, items);
        members.set(
          key,
          items.map(({ piece }) => piece.value),
        );
        continue;
      }
      cursor.at = start;
      if (opensLongString(cursor)) {
        const string = this.#following(root(), cursor, 1);
        placed.set(key, string);
        members.set(key, string.piece.value);
        continue;
      }
      const before = cursor.values;
      const written = cursor.value();
      if (most !== undefined && cursor.values - before > most) unusual();
      members.set(key, this.#parse(written, 1));
    } while (cursor.eat(COMMA));
    if (!cursor.eat(CLOSE_OBJECT) || cursor.peek() !== undefined) unusual();
    return new JsonDocument(cursor.bytes, Object.fromEntries(members), placed);
  }

  #items(cursor: Cursor, root: Kept, most: number): Placed[] {
    const items: Placed[] = [];
    let last = root;
    do {
      if (cursor.peek() !== OPEN_OBJECT || items.length === most) unusual();
      const item = this.#following(last, cursor, 2);
      items.push(item);
      last = item.piece;
    } while (cursor.eat(COMMA));
    return cursor.eat(CLOSE_ARRAY) ? items : unusual();
  }

  /** The piece at the cursor, so many levels deep. Most often it is the one that followed `last` before. */
  #following(last: Kept, cursor: Cursor, depth: number): Placed & { piece: Kept } {
    const { at: start, values } = cursor;
    let piece = this.#pieces.get(last.next);
    if (piece?.after === last.id && cursor.meets(piece.bytes)) cursor.pass(piece.bytes.length, piece.values);
    else {
      const written = cursor.value();
      piece = this.#keep(last.id, written, cursor.values - values, depth);
      last.next = piece.key;
    }
    piece.used = this.#requests;
    return { piece, start };
  }

  #keep(after: number, written: Buffer, values: number, depth: number): Kept {
    const key = crc32(written, after >>> 0) | 0;
    let piece = this.#pieces.get(key);
    if (piece?.after !== after || !piece.bytes.equals(written)) {
      const value = this.#parse(written, depth);
      // A slice, or a part of Node's pool, would keep other bytes alive.
      const bytes = Buffer.allocUnsafeSlow(written.length);
      written.copy(bytes);
      if (piece) this.#drop(piece);
      piece = { id: ++this.#ids, after, key, bytes, value, values, next: 0, used: 0, edited: undefined };
      this.#pieces.set(key, piece);
      this.#bytes += weightOf(piece);
    }
    piece.used = this.#requests;
    return piece;
  }

  #parse(written: Buffer, depth: number): unknown {
    return depth > this.maxDepth ? unusual() : parseJson(utf8.decode(written), this.maxDepth - depth);
  }

  #drop(piece: Kept): void {
    this.#pieces.delete(piece.key);
    this.#bytes -= weightOf(piece);
  }

  /** The least recently used go first, and of one chain the last, since a piece is of no use without those before it. */
  #shrink(): void {
    for (const piece of [...this.#pieces.values()].sort((a, b) => a.used - b.used || b.id - a.id)) {
      if (this.#bytes <= LEFT_SHARE * this.maxBytes) return;
      this.#drop(piece);
    }
  }
}

function weightOf({ bytes, values }: Kept): number {
  return PIECE_BYTES + bytes.length + VALUE_BYTES * values;
}

function opensLongString(cursor: Cursor): boolean {
  if (cursor.peek() !== QUOTE) return false;
  const { bytes, at: start } = cursor;
  for (let at = start + 1; at < start + MIN_STRING; at += bytes[at] === BACKSLASH ? 2 : 1) {
    if (bytes[at] === QUOTE) return false;
  }
  return true;
}
