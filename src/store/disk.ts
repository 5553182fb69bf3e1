import { DiskTable, type Kind, placeOf, type Row } from "./disk-table.js";
import { Writer } from "./disk-writer.js";
import type { Keyring } from "./keyring.js";
import { positionOf, type Store, type StoreSettings, type WriteOptions, wholeMs } from "./store.js";

interface Keyrings {
  readonly lasting: Keyring;
  /** Its secret is never written down. */
  readonly transient: Keyring;
}

/** The database throws on a very long key, and an id can come from a request. */
const MAX_ID = 128;
const KINDS = { history: "history", approval: "approvals" } as const;

/** In a folder that the processes of one machine can share. Throws if it cannot be opened. */
export function diskStore(folder: string, keyrings: Keyrings, settings: StoreSettings): Store {
  const table = new DiskTable(folder, settings);
  const writer = new Writer(table, folder, settings);
  const { tags, digest, seal } = keyrings.lasting;

  const open = (key: string, row: Row | undefined): unknown => {
    const [, expires = 0, lasting, transient] = row ?? [];
    if (expires <= Date.now()) return undefined;
    const whole = transient && keyrings.transient.open(key, transient);
    return whole === undefined ? lasting && keyrings.lasting.open(key, lasting) : whole;
  };

  function read(key: string): unknown {
    for (const name of tags(key)) {
      const value = open(key, writer.waiting.get(name) ?? table.get(name));
      if (value !== undefined) return value;
    }
    return undefined;
  }

  function remove(key: string): void {
    for (const name of tags(key)) table.remove(name);
  }

  /** The two ways to write a value: to the disk, and to memory. */
  function ways(key: string, value: unknown, ttlMs: number, options: WriteOptions = {}): [() => void, () => void] {
    const kind: Kind = options.rank ? KINDS[options.rank] : "records";
    const expires = Date.now() + wholeMs(ttlMs);
    const row: Row = options.transient
      ? [kind, expires, undefined, keyrings.transient.seal(key, value)]
      : [kind, expires, seal(key, value), undefined];
    const [name = "", ...older] = tags(key);
    const toDisk = (): void => {
      for (const each of older) table.remove(each);
      table.put(name, row);
    };
    return [toDisk, () => void writer.waiting.set(name, row)];
  }

  const after = (key: string, change: () => void) => (): unknown => {
    const previous = read(key);
    change();
    return previous;
  };

  return {
    get: async (key) => read(key),
    set: async (key, value, ttlMs, options) => writer.write(...ways(key, value, ttlMs, options)),
    async claim(key, value, ttlMs, options) {
      const [toDisk] = ways(key, value, ttlMs, options);
      return writer.write(() => {
        const standing = read(key);
        if (standing !== undefined) return standing;
        toDisk();
        return value;
      });
    },
    take: (key) => writer.write(after(key, () => remove(key))),
    async swap(key, value, ttlMs) {
      const [toDisk, toMemory] = ways(key, value, ttlMs);
      return writer.write(after(key, toDisk), after(key, toMemory));
    },
    async append(list, entries, { max, ttlMs }) {
      const rows = entries.map((entry): [string, Row] => {
        const { id, time, value, transient } = entry;
        const name = placeOf(list, id);
        const lasting = transient ? transient.left : value;
        const sealed = [
          lasting === undefined ? undefined : seal(name, lasting),
          transient && keyrings.transient.seal(name, value),
        ] as const;
        return [name, ["decisions", time + wholeMs(ttlMs), ...sealed, placeOf(list, positionOf(entry))]];
      });
      await writer.write(() => {
        for (const [name, row] of rows) if (row[1] > Date.now()) table.put(name, row);
        for (const [, name] of table.listed(list, { offset: max })) table.remove(name);
      });
    },
    entry: async (list, id) => (id.length > MAX_ID ? undefined : open(placeOf(list, id), table.get(placeOf(list, id)))),
    page: async (list, limit, before) =>
      table
        .listed(list, { before, limit })
        .map(([position, name]) => ({ position, value: open(name, table.get(name)) })),
    ping: async () => undefined,
    state: () => ({ kind: "disk", full: writer.isFull }),
    digest,
    close: () => writer.close(),
  };
}
