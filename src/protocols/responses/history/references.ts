import { isObject, type JsonObject } from "../../json-shape.js";
import type { Memory } from "../../protocol.js";
import { typeOf } from "../shape.js";
import { MAX_HISTORY, MAX_RECORD, TTL_MS } from "./records.js";

const MAX_REFERENCES = 4096;
const AT_ONCE = 64;

export function referenceId(item: unknown): string | undefined {
  const id = isObject(item) && typeOf(item, []) === "item_reference" ? item.id : undefined;
  return typeof id === "string" ? id : undefined;
}

/** The items that `input` refers to, by id. Those past the limits are left out, like unknown ones. */
export async function loadReferenced(input: readonly unknown[], memory: Memory): Promise<Map<string, unknown>> {
  const uses = new Map<string, number>();
  for (const item of input) {
    const id = referenceId(item);
    if (id !== undefined) uses.set(id, (uses.get(id) ?? 0) + 1);
  }
  const ids = [...uses.keys()].slice(-MAX_REFERENCES);
  const found = new Map<string, unknown>();
  let size = 0;
  for (let start = 0; start < ids.length; start += AT_ONCE) {
    const batch = ids.slice(start, start + AT_ONCE);
    const items = await Promise.all(batch.map((id) => memory.get(`item:${id}`)));
    for (const [index, id] of batch.entries()) {
      const item = items[index];
      if (!isObject(item)) continue;
      // An item is read once for each reference to it.
      size += JSON.stringify(item).length * (uses.get(id) ?? 1);
      if (size > MAX_HISTORY) return found;
      found.set(id, item);
    }
  }
  return found;
}

export async function saveItems(items: readonly JsonObject[], memory: Memory): Promise<void> {
  const kept = items.filter((item) => typeof item.id === "string" && JSON.stringify(item).length <= MAX_RECORD);
  await Promise.all(kept.map((item) => memory.set(`item:${item.id}`, item, TTL_MS)));
}
