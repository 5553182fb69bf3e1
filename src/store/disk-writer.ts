import { LRUCache } from "lru-cache";
import { FirebreakError, GatewayError, messageOf } from "../errors.js";
import { weightOf } from "./disk-lists.js";
import type { DiskTable, Row } from "./disk-table.js";
import type { StoreSettings } from "./store.js";

const SWEEP_MS = 60_000;
const RETRY_MS = 2000;
/** Of the records that wait for a full disk. */
const MAX_WAITING_BYTES = 64 * 1024 * 1024;

interface Write {
  run(): unknown;
  /** What to do when the disk is full. */
  otherwise(): unknown;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** Commits the writes of one turn of the event loop together. While the disk is full, records wait in memory. */
export class Writer {
  isFull = false;
  readonly waiting: LRUCache<string, Row>;
  readonly #queue: Write[] = [];
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(
    private readonly table: DiskTable,
    private readonly folder: string,
    private readonly settings: StoreSettings,
  ) {
    this.waiting = new LRUCache({
      maxSize: MAX_WAITING_BYTES,
      sizeCalculation: ([, sealed]) => weightOf(sealed),
      dispose: ([kind], _, reason) => reason === "evict" && settings.onEvict?.(kind, 1),
    });
    this.#tendIn(0);
  }

  write<T>(run: () => T, otherwise: () => T = refuse): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#queue.push({ run, otherwise, resolve, reject }) === 1) setImmediate(() => this.#commit());
    });
  }

  close(): Promise<void> {
    this.#commit();
    if (this.isFull) this.#tend();
    this.#isClosed = true;
    clearTimeout(this.#timer);
    return this.table.close();
  }

  #commit(): void {
    const writes = this.#queue.splice(0);
    const isOpen = writes.length > 0 && !this.isFull && !this.#isClosed;
    const results = isOpen ? this.#attempt(() => this.table.commit(() => writes.map(({ run }) => run()))) : undefined;
    for (const [at, { otherwise, resolve, reject }] of writes.entries()) {
      try {
        resolve(results ? results[at] : otherwise());
      } catch (error) {
        reject(error);
      }
    }
  }

  #attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      const cause = messageOf(error).replace(/:.*/s, "");
      const message = `The disk takes no more writes in ${this.folder} (${cause}). Until it does, new records stay in memory, and decisions and approvals are not stored.`;
      if (!this.isFull) this.settings.onError?.(new FirebreakError(message));
      this.isFull = true;
      this.#tendIn(RETRY_MS);
      return undefined;
    }
  }

  #tendIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#tend(), ms).unref();
  }

  /** Removes what has expired, and tries the disk again. */
  #tend(): void {
    this.#attempt(() => {
      const hasMore = this.table.sweep();
      if (this.isFull) this.table.commit(() => this.waiting.forEach((row, name) => void this.table.put(name, row)));
      this.waiting.clear();
      this.isFull = false;
      this.#tendIn(hasMore ? 0 : SWEEP_MS);
    });
  }
}

/** For a step that all processes must agree on, and for lists. */
function refuse(): never {
  throw new GatewayError("store_unavailable", "The gateway's disk is full.");
}
