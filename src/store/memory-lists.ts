import { newest, positionOf } from "./position.js";
import type { Store } from "./store.js";

const PURGE_MS = 60_000;

interface Held {
  readonly id: string;
  readonly position: string;
  readonly json: string;
  readonly expires: number;
}

/** Apart from the other records, so that a busy list evicts none of them. */
export function memoryLists(): Pick<Store, "append" | "entry" | "page"> & { clear(): void } {
  const lists = new Map<string, Map<string, Held>>();
  let purging: NodeJS.Timeout | undefined;
  const lives = ({ expires }: Held): boolean => expires > Date.now();

  function purge(): void {
    for (const list of lists.values()) for (const held of list.values()) if (!lives(held)) list.delete(held.id);
  }

  return {
    async append(name, entries, { max, ttlMs }) {
      purging ??= setInterval(purge, PURGE_MS).unref();
      const list = lists.get(name) ?? new Map<string, Held>();
      lists.set(name, list);
      for (const { id, time, value } of entries) {
        list.set(id, { id, position: positionOf({ id, time }), json: JSON.stringify(value), expires: time + ttlMs });
      }
      if (list.size > max) for (const { id } of newest([...list.values()], list.size).slice(max)) list.delete(id);
    },
    async entry(name, id) {
      const held = lists.get(name)?.get(id);
      return held && lives(held) ? JSON.parse(held.json) : undefined;
    },
    async page(name, limit, before) {
      const all = [...(lists.get(name)?.values() ?? [])];
      const earlier = all.filter((held) => lives(held) && (before === undefined || held.position < before));
      return newest(earlier, limit).map(({ position, json }) => ({ position, value: JSON.parse(json) }));
    },
    clear() {
      clearInterval(purging);
      lists.clear();
    },
  };
}
