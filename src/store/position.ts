import type { ListEntry, Listed } from "./store.js";

/** A position is the time in this many digits, then the id. */
export const TIME_DIGITS = 13;

export function positionOf({ id, time }: Pick<ListEntry, "id" | "time">): string {
  return String(time).padStart(TIME_DIGITS, "0") + id;
}

export function newest<T extends Pick<Listed, "position">>(entries: readonly T[], limit: number): T[] {
  return entries.toSorted((a, b) => Number(a.position < b.position) - Number(a.position > b.position)).slice(0, limit);
}
