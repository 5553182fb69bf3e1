import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";

/** V8 hashes a longer string by its length alone, so a map of those could be made to crawl. */
const MAX_KEY_LENGTH = 16_383;
const ENTRY_BYTES = 200;

/** Remembers what `work` made of short texts, in about `bytes` of memory. */
export function remembering<T extends {}>(bytes: number, work: (text: string) => T): (text: string) => T {
  const known = new LRUCache<string, T>({
    maxSize: Math.ceil(bytes),
    sizeCalculation: (_, text) => ENTRY_BYTES + 2 * text.length,
  });
  return (text) => {
    if (text.length > MAX_KEY_LENGTH) return work(text);
    let value = known.get(text);
    if (value === undefined) {
      // A slice would keep the whole request that it was cut from alive.
      const copy = structuredClone(text);
      value = work(copy);
      known.set(copy, value);
    }
    return value;
  };
}

export function digestOf(text: string): string {
  // UTF-8 would give all lone surrogates one spelling.
  return createHash("sha256").update(text, "utf16le").digest("base64");
}
