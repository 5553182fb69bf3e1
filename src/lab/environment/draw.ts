import { createHash } from "node:crypto";

/** An item that depends on the key alone, on every machine. */
export function draw<T>(items: readonly T[], key: string): T {
  const item = items[createHash("sha256").update(key).digest().readUInt32BE() % items.length];
  if (item === undefined) throw new RangeError("There is nothing to draw from.");
  return item;
}
