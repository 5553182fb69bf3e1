import { memo } from "../lazy.js";
import { detached } from "../text/cache.js";
import { unescapeString } from "../text/escapes.js";
import type { Link } from "../text/link.js";
import { findLinks } from "../text/link.js";
import { findMailboxes } from "../text/mailbox.js";
import { findNumbers, nationalFormsOf } from "../text/number.js";
import type { Secret } from "../text/secrets.js";
import { findSecrets, isLikelySecret, isSecretName } from "../text/secrets.js";
import { parseStructure } from "../text/structure/index.js";
import type { Field, JsonPath } from "../text/structure/types.js";
import { foldCase, forEachWord } from "../text/words.js";

/** The fields of a structured text, as columns. */
interface Fields {
  /** Where each starts in the decoded text. One more entry marks the end. */
  readonly starts: Int32Array;
  /** Where each is written in the text as it arrived. */
  readonly writtenStarts: Int32Array;
  readonly writtenEnds: Int32Array;
  /** Indexes into `names`. */
  readonly nameIds: Int32Array;
  /** The first and last field of the item that each belongs to, such as one mail of an inbox. */
  readonly itemFirsts: Int32Array;
  readonly itemLasts: Int32Array;
  readonly names: readonly FieldName[];
}

/** A key, or the value under one. The names of a text form a tree. */
export interface FieldName {
  /** Absent at the top of the text. */
  readonly key?: string;
  /** The index of the name above it. */
  readonly parent: number;
  /** Whether the keys above it are an envelope's. */
  readonly opensDocument: boolean;
  readonly isKey: boolean;
}

/** A hash table from keys to spans. The first entries are the text's words, in order. */
interface Index {
  readonly hashes: Int32Array;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** Entry numbers, grouped by bucket, and where each bucket's group starts. */
  readonly entries: Int32Array;
  readonly buckets: Int32Array;
}

/**
 * All that the gate needs to know of one text. It depends on that text and the policy alone, and never changes. It is
 * plain data in few objects, so that it is cheap to keep and to pass between threads.
 */
export interface MessageRecord {
  /** Decoded. Of a structured text: its fields' values, one after another, each ending in a line feed. */
  readonly text: string;
  readonly fields?: Fields;
  /** It looks structured, but is past the limits, so it counts as free text. */
  readonly tooLarge: boolean;
  readonly index: Index;
  readonly secrets: readonly Secret[];
}

export interface RecordOptions {
  /** Whether the text may have fields. */
  readonly structured: boolean;
  readonly fileExtensions: ReadonlySet<string>;
}

/** A larger text counts as free text. */
const LIMITS = { length: 32 * 1024 * 1024, values: 2_500_000 };
const MAX_KEY_LENGTH = 128;
const MAX_LINK_DEPTH = 8;

/** The keys under which the index has a value, in canonical form. A word's key is the word. */
export const KEYS = {
  mailbox: (address: string): string => `@${address}`,
  number: (compact: string): string => `#${compact}`,
  /** Numbers that are these digits behind a country code. */
  national: (digits: string): string => `#+${digits}+`,
  /** Links to this very place. */
  link: ({ site, path, query }: Link): string => `=${site}${path}${query}`,
  /** Links to this place or beneath it. */
  below: (site: string, path = ""): string => `<${site}${path}`,
};

/** FNV-1a. Anyone can make two keys collide, so whoever reads the index checks the text that it points to. */
export function hashOf(text: string, start = 0, end = text.length): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}

export function analyse(written: string, { structured, fileExtensions }: RecordOptions): MessageRecord {
  const structure = structured ? parseStructure(written, LIMITS) : undefined;
  // JSON that cannot be parsed must not hide a value behind "\n".
  const plain = structured && !structure && /^\s*[[{"]/.test(written) ? unescapeString(written) : written;
  const { text, fields, named } = structure ? decode(structure.fields) : { text: plain, fields: undefined, named: [] };
  const secrets = findSecrets(text).filter(({ sign, value }) => sign !== "label" || /^[\w-]{8,}$/.test(value));
  // No text that is shorter can hold too many values.
  const tooLarge = structured && !structure && written.length > 2 * LIMITS.values && /^\s*[[{]/.test(written);
  return { text, fields, tooLarge, index: indexOf(text, fileExtensions), secrets: secrets.concat(named) };
}

/** A step on the path of a field. Its first and last field make it an item. */
interface Step {
  readonly name: number;
  readonly first: number;
  last: number;
}

function decode(all: readonly Field[]): { text: string; fields: Fields; named: Secret[] } {
  const names: FieldName[] = [{ parent: -1, opensDocument: false, isKey: false }];
  const ids = new Map<string, number>();
  const nameId = (parent: number, key: string, opensDocument: boolean, isKey: boolean): number => {
    const id = `${parent} ${isKey} ${key.slice(0, MAX_KEY_LENGTH)}`;
    if (!ids.has(id))
      ids.set(id, names.push({ key: detached(key.slice(0, MAX_KEY_LENGTH)), parent, opensDocument, isKey }) - 1);
    return ids.get(id) as number;
  };
  const isSecret = memo((name: number) => isSecretName(names[name]?.key ?? ""));
  const rows: { field: Field; start: number; nameId: number; item: Step }[] = [];
  const named: Secret[] = [];
  const listed = new Set<number>();
  const steps: Step[] = [{ name: 0, first: 0, last: 0 }];
  let previous: JsonPath = [];
  let length = 0;
  for (const field of all) {
    const { path, value, type, root } = field;
    if (type === "null" || type === "boolean") continue;
    const shared = path.findIndex((step, depth) => step !== previous[depth]);
    steps.length = Math.min(steps.length, (shared < 0 ? path.length : shared) + 1);
    for (let depth = steps.length - 1; depth < path.length; depth++) {
      const [above, key] = [(steps[depth] as Step).name, path[depth]];
      const opens = root > 0 && depth >= root && path.slice(root, depth).every((step) => typeof step === "number");
      steps.push({
        name: typeof key === "string" ? nameId(above, key, opens, false) : above,
        first: rows.length,
        last: rows.length,
      });
    }
    previous = path;
    const own = (steps.at(-1) as Step).name;
    const { key = "", parent, opensDocument } = names[own] as FieldName;
    // The items of a list repeat their keys.
    if (type === "key" && listed.has(own) && value.length <= MAX_KEY_LENGTH) continue;
    if (type === "key") listed.add(own);
    else if (isSecret(own) && isLikelySecret(value, key)) {
      named.push({
        start: length,
        end: length + value.length,
        value,
        name: `${names[parent]?.key ?? ""} ${key}`,
        sign: "name",
      });
    }
    for (const step of steps) step.last = rows.length;
    rows.push({
      field,
      start: length,
      nameId: type === "key" ? nameId(parent, key, opensDocument, true) : own,
      item: steps[itemDepth(field)] as Step,
    });
    length += value.length + 1;
  }
  const count = rows.length;
  const column = columns(6 * count + 1);
  const fields = {
    starts: column(count + 1).fill(length),
    writtenStarts: column(count),
    writtenEnds: column(count),
    nameIds: column(count),
    itemFirsts: column(count),
    itemLasts: column(count),
    names,
  };
  rows.forEach(({ field, start, nameId, item }, at) => {
    fields.starts[at] = start;
    fields.writtenStarts[at] = field.start;
    fields.writtenEnds[at] = field.end;
    fields.nameIds[at] = nameId;
    fields.itemFirsts[at] = item.first;
    fields.itemLasts[at] = item.last;
  });
  return { text: `${rows.map(({ field }) => field.value).join("\n")}\n`, fields, named };
}

/** Hands out so many numbers in parts. They share one buffer, since each buffer costs as much as indexing a line. */
function columns(total: number): (length: number) => Int32Array {
  const buffer = new ArrayBuffer(4 * total);
  let used = 0;
  return (length) => {
    used += length;
    return new Int32Array(buffer, 4 * (used - length), length);
  };
}

/** A field belongs to the item of the outermost list that holds it, else to its map. An envelope's list is not one. */
function itemDepth({ path, root, type }: Field): number {
  const list = path.findIndex((step, depth) => depth >= root && typeof step === "number");
  if (list >= 0) return list + 1;
  return type === "key" && path.length === root + 1 ? path.length : Math.max(0, path.length - 1);
}

/** Room for the entries of most texts, used again for each. */
const FOUND = new Int32Array(3 * 16_384);

function indexOf(text: string, fileExtensions: ReadonlySet<string>): Index {
  let found = FOUND;
  let used = 0;
  const add = (hash: number, start: number, end: number): void => {
    if (used === found.length) {
      const full = found;
      found = new Int32Array(2 * used);
      found.set(full);
    }
    found[used++] = hash;
    found[used++] = start;
    found[used++] = end;
  };
  const folded = foldCase(text);
  forEachWord(folded, (start, end) => add(hashOf(folded, start, end), start, end));
  for (const { address, start, end } of findMailboxes(text)) add(hashOf(KEYS.mailbox(address)), start, end);
  for (const { compact, start, end } of findNumbers(text)) {
    add(hashOf(KEYS.number(compact)), start, end);
    for (const national of nationalFormsOf(compact)) add(hashOf(KEYS.national(national)), start, end);
  }
  for (const link of findLinks(text, fileExtensions)) {
    const steps = link.path.split("/", MAX_LINK_DEPTH);
    const keys = steps.map((_, depth) => KEYS.below(link.site, steps.slice(0, depth + 1).join("/")));
    for (const key of [KEYS.link(link), ...keys]) add(hashOf(key), link.start, link.end);
  }
  return tableOf(found, used / 3);
}

/** `found` has a hash, a start and an end for each entry. */
function tableOf(found: Int32Array, count: number): Index {
  const size = 1 << (32 - Math.clz32(count >> 1));
  const column = columns(4 * count + size + 1);
  const [hashes, starts, ends, entries] = [column(count), column(count), column(count), column(count)];
  const buckets = column(size + 1);
  // A counting sort, which keeps each bucket in text order.
  for (let at = 0; at < count; at++) {
    hashes[at] = found[3 * at] as number;
    starts[at] = found[3 * at + 1] as number;
    ends[at] = found[3 * at + 2] as number;
    (buckets[bucketOf(hashes[at] as number, size)] as number)++;
  }
  for (let at = 1; at <= size; at++) (buckets[at] as number) += buckets[at - 1] as number;
  for (let at = count - 1; at >= 0; at--) entries[--(buckets[bucketOf(hashes[at] as number, size)] as number)] = at;
  return { hashes, starts, ends, entries, buckets };
}

export function bucketOf(hash: number, size: number): number {
  return (hash ^ (hash >>> 15)) & (size - 1);
}
