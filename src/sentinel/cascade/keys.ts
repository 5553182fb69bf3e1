import { createHash, hash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { perObject } from "../../lazy.js";
import type { ScanSettings } from "../../policy/sentinel.js";
import type { ScanText } from "../types.js";

/** How much of the end of the previous text is looked at. */
export const CARRIED_LENGTH = 2048;
/** The most characters that are hashed at a time, while all else waits. */
const HASHED_LENGTH = 512 * 1024;

const prefixOf = perObject((settings: ScanSettings) => digestOf(JSON.stringify(settings)));

/** For each text, a cache key that covers everything its reading depends on. */
export async function keysOf(texts: readonly ScanText[], settings: ScanSettings): Promise<string[]> {
  const keys: string[] = [];
  for (const { text, author, previous, focus } of texts) {
    const digest = text.length > HASHED_LENGTH ? await digestInSlices(text) : digestOf(text);
    const before = previous ? digestOf(previous.slice(-CARRIED_LENGTH)) : "";
    keys.push(
      [prefixOf(settings), digest, author, before, focus?.map(({ start, end }) => `${start}-${end}`) ?? "all"].join(),
    );
  }
  return keys;
}

function digestOf(text: string): string {
  // UTF-8 would give all lone surrogates one spelling. The letter keeps the two encodings apart.
  if (!text.isWellFormed()) return `w${hash("sha256", Buffer.from(text, "utf16le"), "binary")}`;
  return `u${hash("sha256", text, "binary")}`;
}

/** Hashes a long text in slices, and lets other requests run between them. */
async function digestInSlices(text: string): Promise<string> {
  const digest = createHash("sha256");
  for (let at = 0; at < text.length; at += HASHED_LENGTH) {
    digest.update(text.slice(at, at + HASHED_LENGTH), "utf16le");
    await setImmediate();
  }
  return `w${digest.digest("binary")}`;
}
