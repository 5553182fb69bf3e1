import type { Database } from "lmdb";
import { TIME_DIGITS } from "./store.js";

export type Sealed = readonly [expires: number, lasting: Buffer | undefined, transient: Buffer | undefined];

/** For each list: how many entries it has, and their bytes. */
export type Sizes = Record<string, [count: number, bytes: number]>;

const PAGE = 4096;

/** What a row takes in the file. A large one has pages of its own, and the others lie in pages that are half full. */
export function weightOf([, lasting, transient]: Sealed): number {
  const bytes = (lasting?.length ?? 0) + (transient?.length ?? 0) + 128;
  return bytes > PAGE / 2 ? PAGE * Math.ceil(bytes / PAGE) + 256 : 2 * bytes;
}

/**
 * Entries by their list and position, with no other index. So a busy list writes only at its two ends, which keeps
 * traffic cheap, and an operator's look-up of an id reads the list's keys.
 */
export class DiskLists {
  /** While a commit is under way. Only then may anything be changed. */
  sizes: Sizes = {};

  constructor(private readonly entries: Database<Sealed, string>) {}

  get(list: string, position: string): Sealed | undefined {
    return this.entries.get(`${list}/${position}`);
  }

  /** Newest first. */
  positions(list: string, before = "~", limit?: number): Iterable<string> {
    const range = { start: `${list}/${before}`, end: `${list}/`, reverse: true, exclusiveStart: true, limit };
    return this.entries.getKeys(range).map((key) => key.slice(list.length + 1));
  }

  find(list: string, id: string): string | undefined {
    for (const position of this.positions(list))
      if (position.length === TIME_DIGITS + id.length && position.endsWith(id)) return position;
    return undefined;
  }

  append(list: string, rows: readonly (readonly [position: string, row: Sealed])[], max: number): void {
    const size = this.sizes[list] ?? [0, 0];
    this.sizes[list] = size;
    for (const [position, row] of rows) {
      const replaced = this.get(list, position);
      this.entries.putSync(`${list}/${position}`, row);
      size[0] += replaced ? 0 : 1;
      size[1] += weightOf(row) - (replaced ? weightOf(replaced) : 0);
    }
    if (size[0] > max) this.removeOldest(list, size[0] - max);
  }

  /** At most `count`, and none that expires after `until`. Gives how many went. */
  removeOldest(list: string, count: number, until = Number.POSITIVE_INFINITY): number {
    const size = this.sizes[list] ?? [0, 0];
    const gone = this.oldest(list, count, until);
    for (const [key, bytes] of gone) {
      this.entries.removeSync(key);
      size[0]--;
      size[1] -= bytes;
    }
    return gone.length;
  }

  oldest(list: string, limit: number, until: number): [key: string, bytes: number][] {
    const found: [string, number][] = [];
    for (const { key, value } of this.entries.getRange({ start: `${list}/`, end: `${list}/~`, limit })) {
      if (value[0] > until) break;
      found.push([key, weightOf(value)]);
    }
    return found;
  }
}
