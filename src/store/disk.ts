import { setImmediate } from "node:timers/promises";
import type { Sealed } from "./disk-lists.js";
import { DiskTable, type Kind, type Row } from "./disk-table.js";
import { Writer } from "./disk-writer.js";
import type { Keyring } from "./keyring.js";
import { positionOf, type Store, type StoreSettings, TIME_DIGITS, type WriteOptions, wholeMs } from "./store.js";

interface Keyrings {
  readonly lasting: Keyring;
  /** Its secret is never written down. */
  readonly transient: Keyring;
}

const KINDS = { history: "history", approval: "approvals" } as const;

/** In a folder that the processes of one machine can share. Throws if it cannot be opened. */
export function diskStore(folder: string, keyrings: Keyrings, settings: StoreSettings): Store {
  const table = new DiskTable(folder, settings);
  const writer = new Writer(table, folder, settings);
  const { tags, digest, sealForDisk: seal, sealUnderKey } = keyrings.lasting;
  const { sealForDisk: sealTransient } = keyrings.transient;

  const open = (key: string, row: Sealed | undefined): unknown => {
    const [expires = 0, lasting, transient] = row ?? [];
    if (expires <= Date.now()) return undefined;
    const whole = transient && keyrings.transient.open(key, transient);
    return whole === undefined ? lasting && keyrings.lasting.open(key, lasting) : whole;
  };

  function read(key: string): unknown {
    for (const name of tags(key)) {
      const value = open(key, writer.waiting.get(name)?.[1] ?? table.get(name));
      if (value !== undefined) return value;
    }
    return undefined;
  }

  function remove(key: string): void {
    for (const name of tags(key)) table.remove(name);
  }

  function sealed(expires: number, key: string, value: unknown, { transient, keyedByContent }: WriteOptions): Sealed {
    if (!transient) return [expires, seal(key, value), undefined];
    return keyedByContent
      ? [expires, sealUnderKey(key, value), undefined]
      : [expires, undefined, sealTransient(key, value)];
  }

  /** The two ways to write a value: to the disk, and to memory. */
  function ways(key: string, value: unknown, ttlMs: number, options: WriteOptions = {}): [() => void, () => void] {
    const kind: Kind = options.rank ? KINDS[options.rank] : "records";
    const expires = Date.now() + wholeMs(ttlMs);
    const row: Row = [kind, sealed(expires, key, value, options)];
    const [name = "", ...older] = tags(key);
    const toDisk = (): void => {
      for (const each of older) table.remove(each);
      table.put(name, row);
    };
    return [toDisk, () => void writer.waiting.set(name, row)];
  }

  const listed = (list: string, position: string): unknown =>
    open(`${list}/${position.slice(TIME_DIGITS)}`, table.lists.get(list, position));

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
      const life = wholeMs(ttlMs);
      const rows = entries
        .filter(({ time }) => time + life > Date.now())
        .map((entry): [string, Sealed] => {
          const { id, time, value, transient } = entry;
          const [key, left] = [`${list}/${id}`, transient ? transient.left : value];
          const lasting = left === undefined ? undefined : seal(key, left);
          return [positionOf(entry), [time + life, lasting, transient && sealTransient(key, value)]];
        });
      await writer.write(() => table.lists.append(list, rows, max));
    },
    async entry(list, id, time) {
      // Traffic goes on between the lists of one search.
      if (time === undefined) await setImmediate();
      table.refresh();
      const position = time === undefined ? table.lists.find(list, id) : positionOf({ id, time });
      return position && listed(list, position);
    },
    async page(list, limit, before) {
      table.refresh();
      return [...table.lists.positions(list, before, limit)].map((position) => ({
        position,
        value: listed(list, position),
      }));
    },
    ping: async () => undefined,
    state: () => ({ kind: "disk", full: writer.isFull }),
    digest,
    close: () => writer.close(),
  };
}
