import type { TextFilter } from "./protocol.js";

/** Puts a text that is already whole through a filter of its own. */
export function filterWhole(filter: () => TextFilter, text: string): string {
  const own = filter();
  return own.push(text) + own.end();
}
