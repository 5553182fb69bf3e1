/**
 * What replicas share. Values are JSON, and every one expires. A store that cannot answer throws `store_unavailable`.
 * A record that cannot be opened, such as one under a retired secret, reads as absent.
 */
export interface Store {
  get(key: string): Promise<unknown>;
  set(key: string, value: unknown, ttlMs: number): Promise<void>;
  /** Writes only if the key is free. Gives the value that stands, so the first writer wins. */
  claim(key: string, value: unknown, ttlMs: number): Promise<unknown>;
  /** Reads and deletes at once: of several takers, one gets the value. */
  take(key: string): Promise<unknown>;
  /** A keyed hash in hex, on which all who share the store agree. It needs no connection. */
  digest(text: string): string;
  close(): Promise<void>;
}
