import { createHmac, randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { GatewayError } from "../errors.js";
import { memoryLists } from "./memory-lists.js";
import type { Store } from "./store.js";

const DEFAULT_MAX_BYTES = 256 * 1024 * 1024;
/** The cache's own bookkeeping, so that many tiny records are bounded too. */
const BYTES_PER_RECORD = 128;

export interface MemoryOptions {
  /** Past this, the records that were used least recently go. */
  readonly maxBytes?: number;
}

/** For one process. Records are held as JSON text, so a caller cannot change one after writing or reading it. */
export function memoryStore({ maxBytes = DEFAULT_MAX_BYTES }: MemoryOptions = {}): Store {
  const records = new LRUCache<string, string>({ maxSize: maxBytes });

  const { clear: clearLists, ...lists } = memoryLists();
  const digestKey = randomBytes(32);

  function read(key: string): unknown {
    const json = records.get(key);
    return json === undefined ? undefined : JSON.parse(json);
  }

  function write(key: string, value: unknown, ttlMs: number): void {
    const json = JSON.stringify(value);
    // A string takes up to two bytes a code unit.
    const size = 2 * (key.length + json.length) + BYTES_PER_RECORD;
    // The cache would drop it in silence.
    if (size > maxBytes) throw new GatewayError("store_unavailable", "A record is larger than the memory store.");
    // To the cache, 0 means for ever.
    records.set(key, json, { size, ttl: Math.max(1, Math.ceil(ttlMs)) });
  }

  return {
    get: async (key) => read(key),
    set: async (key, value, ttlMs) => write(key, value, ttlMs),
    async claim(key, value, ttlMs) {
      const standing = read(key);
      if (standing !== undefined) return standing;
      write(key, value, ttlMs);
      return value;
    },
    async take(key) {
      const value = read(key);
      records.delete(key);
      return value;
    },
    async swap(key, value, ttlMs) {
      const previous = read(key);
      write(key, value, ttlMs);
      return previous;
    },
    ...lists,
    ping: async () => undefined,
    digest: (text) => createHmac("sha256", digestKey).update(text).digest("hex"),
    async close() {
      records.clear();
      clearLists();
    },
  };
}
