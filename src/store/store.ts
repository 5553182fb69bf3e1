export interface ListEntry {
  /** Unique in its list, in ASCII. Unlike the value, it is not encrypted. */
  readonly id: string;
  /** Milliseconds since 1970. It orders the list, and the entry's life starts from it. */
  readonly time: number;
  readonly value: unknown;
  /** `value` is transient, and this is what is left of it once the gateway has stopped. */
  readonly transient?: { readonly left: unknown };
}

export interface WriteOptions {
  /** In a full store `history` goes first, and `approval` last. History has a bound of its own too. */
  readonly rank?: "history" | "approval";
  /** It holds content of a request with `store: false`, so nobody can read it from the disk once the gateway has stopped. */
  readonly transient?: boolean;
  /** Its key is a hash of that request. A transient record then outlasts a stop, but opens only for whoever sends it again. */
  readonly keyedByContent?: boolean;
}

export const EVICTED = ["history", "decisions", "records", "approvals"] as const;

export interface StoreSettings {
  /** Of all records. Redis has its own. */
  readonly maxBytes?: number;
  /** Default: half of `maxBytes`. */
  readonly maxHistoryBytes?: number;
  /** Hears of each outage once. The error holds no password and no content. */
  onError?(error: Error): void;
  /** Records went before their time, to make room. */
  onEvict?(kind: (typeof EVICTED)[number], count: number): void;
}

export interface StoreState {
  readonly kind: "memory" | "disk" | "redis";
  /** The disk takes no more, so new records are in memory alone. */
  readonly full: boolean;
}

interface ListBounds {
  /** Past this many entries, the oldest go. */
  readonly max: number;
  readonly ttlMs: number;
}

interface Listed {
  /** Sorts by time, as text, across lists too. */
  readonly position: string;
  /** Undefined if it has just expired or cannot be opened. */
  readonly value: unknown;
}

/**
 * What replicas share. Values are JSON, and every one expires. A store that cannot answer throws `store_unavailable`.
 * A record that cannot be opened, such as one under a retired secret, reads as absent.
 */
export interface Store {
  get(key: string): Promise<unknown>;
  set(key: string, value: unknown, ttlMs: number, options?: WriteOptions): Promise<void>;
  /** Writes only if the key is free. Gives the value that stands, so the first writer wins. */
  claim(key: string, value: unknown, ttlMs: number, options?: WriteOptions): Promise<unknown>;
  /** Reads and deletes at once: of several takers, one gets the value. */
  take(key: string): Promise<unknown>;
  /** Writes, and gives what it replaced: of several writers, each sees another predecessor. */
  swap(key: string, value: unknown, ttlMs: number): Promise<unknown>;
  /** Adds to a list in one step. An entry with the same id and time is replaced. */
  append(list: string, entries: readonly ListEntry[], bounds: ListBounds): Promise<void>;
  /** With its `time`, it is found much sooner on disk. */
  entry(list: string, id: string, time?: number): Promise<unknown>;
  /** Newest first, from just before a position. Fewer than `limit` means that there are no more. */
  page(list: string, limit: number, before?: string): Promise<Listed[]>;
  /** Throws unless the store answers. */
  ping(): Promise<void>;
  state(): StoreState;
  /** A keyed hash in hex, on which all who share the store agree. It needs no connection. */
  digest(text: string): string;
  close(): Promise<void>;
}

/** The same store, where each `set` and `claim` has these options too. */
export function writing(store: Store, options: WriteOptions): Store {
  return {
    ...store,
    set: (key, value, ttlMs, own) => store.set(key, value, ttlMs, { ...options, ...own }),
    claim: (key, value, ttlMs, own) => store.claim(key, value, ttlMs, { ...options, ...own }),
  };
}

/** A position is the time in this many digits, then the id. */
export const TIME_DIGITS = 13;

export function positionOf({ id, time }: Pick<ListEntry, "id" | "time">): string {
  return String(time).padStart(TIME_DIGITS, "0") + id;
}

export function newest<T extends Pick<Listed, "position">>(entries: readonly T[], limit: number): T[] {
  return entries.toSorted((a, b) => Number(a.position < b.position) - Number(a.position > b.position)).slice(0, limit);
}

/** A life as the stores take it: a whole number, and never 0, which the memory store would read as for ever. */
export function wholeMs(ttlMs: number): number {
  return Math.max(1, Math.ceil(ttlMs));
}
