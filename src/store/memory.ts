import { createHmac, randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { GatewayError } from "../errors.js";
import { firstIndex } from "../text/span.js";
import { positionOf, type Store, type StoreSettings, type WriteOptions, wholeMs } from "./store.js";

const DEFAULT_MAX_BYTES = 256 * 1024 * 1024;
/** The cache's own bookkeeping, so that many tiny records are bounded too. */
const BYTES_PER_RECORD = 128;

const MOST_HISTORY = 0.9;
const PURGE_MS = 60_000;

/**
 * For one process. Past its bounds, the records that were used least recently go. They are held as JSON text, so a
 * caller cannot change one after writing or reading it.
 */
export function memoryStore({ maxBytes = DEFAULT_MAX_BYTES, maxHistoryBytes, onEvict }: StoreSettings = {}): Store {
  const cacheOf = (kind: "history" | "records", maxSize: number): LRUCache<string, string> =>
    new LRUCache({ maxSize, dispose: (_json, _key, reason) => reason === "evict" && onEvict?.(kind, 1) });
  const historyBytes = Math.floor(Math.min(maxHistoryBytes ?? maxBytes / 2, maxBytes * MOST_HISTORY));
  const [history, records] = [cacheOf("history", historyBytes), cacheOf("records", maxBytes - historyBytes)];

  const { clear: clearLists, ...lists } = memoryLists();
  const digestKey = randomBytes(32);

  function read(key: string): unknown {
    const json = records.get(key) ?? history.get(key);
    return json === undefined ? undefined : JSON.parse(json);
  }

  function write(key: string, value: unknown, ttlMs: number, options?: WriteOptions): void {
    const cache = options?.rank === "history" ? history : records;
    const json = JSON.stringify(value);
    // A string takes up to two bytes a code unit.
    const size = 2 * (key.length + json.length) + BYTES_PER_RECORD;
    // The cache would drop it in silence.
    if (size > cache.maxSize) throw new GatewayError("store_unavailable", "A record is larger than the memory store.");
    cache.set(key, json, { size, ttl: wholeMs(ttlMs) });
  }

  return {
    get: async (key) => read(key),
    set: async (key, value, ttlMs, options) => write(key, value, ttlMs, options),
    async claim(key, value, ttlMs) {
      const standing = read(key);
      if (standing !== undefined) return standing;
      write(key, value, ttlMs);
      return value;
    },
    async take(key) {
      const value = read(key);
      for (const cache of [records, history]) cache.delete(key);
      return value;
    },
    async swap(key, value, ttlMs) {
      const previous = read(key);
      write(key, value, ttlMs);
      return previous;
    },
    ...lists,
    ping: async () => undefined,
    state: () => ({ kind: "memory", full: false }),
    digest: (text) => createHmac("sha256", digestKey).update(text).digest("hex"),
    async close() {
      for (const cache of [records, history]) cache.clear();
      clearLists();
    },
  };
}

interface Held {
  readonly id: string;
  readonly position: string;
  readonly json: string;
  readonly expires: number;
}

/** One list, by id and oldest first. */
interface List {
  readonly byId: Map<string, Held>;
  ordered: Held[];
}

function placeIn({ ordered }: List, position: string): number {
  return firstIndex(ordered.length, (at) => (ordered[at] as Held).position >= position);
}

/** Apart from the other records, so that a busy list evicts none of them. */
function memoryLists(): Pick<Store, "append" | "entry" | "page"> & { clear(): void } {
  const lists = new Map<string, List>();
  let purging: NodeJS.Timeout | undefined;
  const lives = ({ expires }: Held): boolean => expires > Date.now();

  function purge(): void {
    for (const list of lists.values()) {
      for (const held of list.ordered) if (!lives(held)) list.byId.delete(held.id);
      list.ordered = list.ordered.filter(({ id }) => list.byId.has(id));
    }
  }

  return {
    async append(name, entries, { max, ttlMs }) {
      purging ??= setInterval(purge, PURGE_MS).unref();
      const list: List = lists.get(name) ?? { byId: new Map(), ordered: [] };
      lists.set(name, list);
      const { byId, ordered } = list;
      for (const { id, time, value } of entries) {
        const held = { id, position: positionOf({ id, time }), json: JSON.stringify(value), expires: time + ttlMs };
        const replaced = byId.get(id);
        if (replaced) ordered.splice(placeIn(list, replaced.position), 1);
        ordered.splice(placeIn(list, held.position), 0, held);
        byId.set(id, held);
      }
      for (const { id } of ordered.splice(0, ordered.length - max)) byId.delete(id);
    },
    async entry(name, id) {
      const held = lists.get(name)?.byId.get(id);
      return held && lives(held) ? JSON.parse(held.json) : undefined;
    },
    async page(name, limit, before) {
      const list = lists.get(name);
      const earlier = list?.ordered.slice(0, before === undefined ? undefined : placeIn(list, before)) ?? [];
      const listed = earlier.filter(lives).reverse().slice(0, limit);
      return listed.map(({ position, json }) => ({ position, value: JSON.parse(json) }));
    },
    clear() {
      clearInterval(purging);
      lists.clear();
    },
  };
}
