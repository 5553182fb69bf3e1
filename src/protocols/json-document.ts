import { isDeepStrictEqual } from "node:util";
import type { JsonPath } from "../text/structure/types.js";
import { type JsonEdit, JsonSource } from "./json-edits.js";

/** A message, a tool or a long string of a request. The same object comes again only after the same earlier ones. */
export interface Piece {
  readonly bytes: Buffer;
  readonly value: unknown;
  /** What its last edits made of it. */
  edited: { readonly edits: readonly JsonEdit[]; readonly bytes: Buffer } | undefined;
}

export interface Placed {
  readonly piece: Piece;
  readonly start: number;
}

/** What reads values as they were written. */
export type Written = Pick<JsonSource, "at" | "membersAt">;

const utf8 = new TextDecoder();
const NO_PIECES = new Map<string, never>();

/** A JSON body that every parser reads the same way. It keeps no text, since it lives as long as its reply streams. */
export class JsonDocument implements Written {
  #last?: { readonly of: Piece | JsonDocument; readonly source: WeakRef<JsonSource> };

  constructor(
    readonly bytes: Uint8Array,
    readonly value: unknown,
    /** By the key of the outermost object: its one piece, or that of each item. */
    private readonly placed: ReadonlyMap<unknown, Placed | readonly Placed[]> = NO_PIECES,
  ) {}

  get text(): string {
    return utf8.decode(this.bytes);
  }

  /** The piece of an item. Without an index, the last of a member, which stands for all of it. */
  pieceAt(key: string, index = -1): Piece | undefined {
    const found = this.placed.get(key);
    return found && ("piece" in found ? found : found.at(index))?.piece;
  }

  at(path: JsonPath): string {
    const [source, rest] = this.#sourceOf(path);
    return source.at(rest);
  }

  membersAt(path: JsonPath): Map<string, string> {
    const [source, rest] = this.#sourceOf(path);
    return source.membersAt(rest);
  }

  /** The bytes after `edits`. Where they all lie within pieces, no other piece is decoded. */
  edit(edits: readonly JsonEdit[]): Uint8Array {
    if (edits.length === 0) return this.bytes;
    const byPiece = new Map<Placed, JsonEdit[]>();
    for (const edit of edits) {
      const [placed, path] = this.#locate(edit.path);
      if (!placed || (path.length === 0 && edit.kind !== "set"))
        return Buffer.from(new JsonSource(this.text).edit(edits));
      if (!byPiece.get(placed)?.push({ ...edit, path })) byPiece.set(placed, [{ ...edit, path }]);
    }
    const slices: Uint8Array[] = [];
    let copied = 0;
    for (const [{ piece, start }, own] of [...byPiece].sort(([a], [b]) => a.start - b.start)) {
      if (!piece.edited || !isDeepStrictEqual(piece.edited.edits, own))
        piece.edited = { edits: own, bytes: Buffer.from(new JsonSource(piece.bytes.toString()).edit(own)) };
      slices.push(this.bytes.subarray(copied, start), piece.edited.bytes);
      copied = start + piece.bytes.length;
    }
    return Buffer.concat([...slices, this.bytes.subarray(copied)]);
  }

  /** The piece that holds a path, and the path within it. */
  #locate(path: JsonPath): [Placed | undefined, JsonPath] {
    const [key, index] = path;
    const found = this.placed.get(key);
    if (found && "piece" in found) return [found, path.slice(1)];
    const item = typeof index === "number" ? found?.[index] : undefined;
    return item ? [item, path.slice(2)] : [undefined, path];
  }

  #sourceOf(path: JsonPath): [JsonSource, JsonPath] {
    const [placed, rest] = this.#locate(path);
    const of = placed?.piece ?? this;
    const known = this.#last?.of === of ? this.#last.source.deref() : undefined;
    const source = known ?? new JsonSource(utf8.decode(of.bytes));
    if (!known) this.#last = { of, source: new WeakRef(source) };
    return [source, rest];
  }
}
