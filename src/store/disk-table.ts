import { chmodSync } from "node:fs";
import { join } from "node:path";
import { type Database, open, type RootDatabase, TransactionFlags } from "lmdb";
import { InputError } from "../errors.js";
import { DiskLists, type Sealed, type Sizes, weightOf } from "./disk-lists.js";
import { EVICTED, type StoreSettings } from "./store.js";

const FORMAT_VERSION = 1;
const DEFAULT_MAX_BYTES = 1024 * 1024 * 1024;
/** A commit survives the process at once, and the machine after this long. */
const FLUSH_MS = 250;
const UNFLUSHED = TransactionFlags.ABORTABLE | TransactionFlags.SYNCHRONOUS_COMMIT | TransactionFlags.NO_SYNC_FLUSH;
/** Of the expired rows of one kind, in one commit. */
const MAX_SWEPT = 1000;
const NOTHING = Buffer.alloc(0);
/** A full store still keeps these shares of its bound, or it would never know a chain or show a decision again. */
const LEAST_SHARE = { history: 1 / 16, decisions: 1 / 4, records: 0, approvals: 0 };

type Evicted = (typeof EVICTED)[number];
export type Kind = Exclude<Evicted, "decisions">;
const KINDS: readonly Kind[] = ["history", "records", "approvals"];

export type Row = readonly [kind: Kind, sealed: Sealed];

interface Usage {
  /** In bytes. */
  readonly rows: Record<Kind, number>;
  readonly lists: Sizes;
}

/** Rows and lists that expire, in one LMDB database that several processes can share. It keeps itself within its bounds. */
export class DiskTable {
  readonly lists: DiskLists;
  readonly #root: RootDatabase;
  readonly #rows: Database<Row, string>;
  readonly #due: Database<Buffer, [Kind, number, string]>;
  readonly #meta: Database<unknown, string>;
  /** In bytes, while a commit is under way. */
  #used: Usage["rows"] = { history: 0, records: 0, approvals: 0 };
  #isFresh = false;
  #flush: NodeJS.Timeout | undefined;
  #flushed: Promise<unknown> = Promise.resolve();

  constructor(
    folder: string,
    private readonly settings: StoreSettings,
  ) {
    this.#root = open({ path: folder, noSubdir: false, maxReaders: 1024 });
    for (const file of ["data.mdb", "lock.mdb"]) chmodSync(join(folder, file), 0o600);
    this.#meta = this.#root.openDB("meta", {});
    const version = this.#meta.get("version") ?? FORMAT_VERSION;
    if (version !== FORMAT_VERSION) {
      void this.#root.close();
      throw new InputError(`${folder} was written by a later Firebreak. Upgrade, or give another --data-dir.`);
    }
    this.#rows = this.#root.openDB("rows", {});
    this.#due = this.#root.openDB("due", { encoding: "binary" });
    this.lists = new DiskLists(this.#root.openDB("lists", {}));
    if (!this.#meta.doesExist("version")) this.commit(() => this.#meta.putSync("version", FORMAT_VERSION));
  }

  get(name: string): Sealed | undefined {
    this.refresh();
    return this.#rows.get(name)?.[1];
  }

  /** Only within `commit`, like `remove`. */
  put(name: string, row: Row): void {
    const [kind, sealed] = row;
    this.remove(name);
    this.#rows.putSync(name, row);
    this.#due.putSync([kind, sealed[0], name], NOTHING);
    this.#used[kind] += weightOf(sealed);
  }

  remove(name: string): void {
    const [kind, sealed] = this.#rows.get(name) ?? [];
    if (!kind || !sealed) return;
    this.#rows.removeSync(name);
    this.#due.removeSync([kind, sealed[0], name]);
    this.#used[kind] -= weightOf(sealed);
  }

  /**
   * All of `work` happens or none. It runs on this thread, since the library's own writer ends the process when the
   * disk is full, and costs more than a commit does.
   */
  commit<T>(work: () => T): T {
    const [result, evicted] = this.#root.transactionSync(() => {
      ({ rows: this.#used, lists: this.lists.sizes } = this.#usage());
      const done = [work(), this.#makeRoom()] as const;
      this.#meta.putSync("usage", { rows: this.#used, lists: this.lists.sizes } satisfies Usage);
      return done;
    }, UNFLUSHED);
    for (const [kind, count] of evicted) this.settings.onEvict?.(kind, count);
    this.#flush ??= setTimeout(() => this.#sync(), FLUSH_MS).unref();
    return result;
  }

  /** Removes some expired rows. True if more may be left. */
  sweep(): boolean {
    const expired = (kind: Kind): string[] =>
      Array.from(this.#due.getKeys({ start: [kind], end: [kind, Date.now()], limit: MAX_SWEPT }), ([, , name]) => name);
    // A reader that was killed would keep old pages from being used again.
    this.#root.readerCheck();
    const lists = Object.keys(this.#usage().lists);
    const isDue = (list: string): boolean => this.lists.oldest(list, 1, Date.now()).length > 0;
    if (KINDS.every((kind) => expired(kind).length === 0) && !lists.some(isDue)) return false;
    return this.commit(() => {
      const names = KINDS.flatMap(expired);
      for (const name of names) this.remove(name);
      const counts = lists.map((list) => this.lists.removeOldest(list, MAX_SWEPT, Date.now()));
      return Math.max(names.length, ...counts) >= MAX_SWEPT;
    });
  }

  async close(): Promise<void> {
    if (this.#flush) this.#sync();
    await this.#flushed;
    await this.#root.close();
  }

  #usage(): Usage {
    return (
      (this.#meta.get("usage") as Usage | undefined) ?? { rows: { history: 0, records: 0, approvals: 0 }, lists: {} }
    );
  }

  #sync(): void {
    clearTimeout(this.#flush);
    const root = this.#root as unknown as { sync(done: () => void): void };
    this.#flush = undefined;
    this.#flushed = this.#flushed.then(() => new Promise<void>((done) => root.sync(done)));
  }

  /** The library reads from a snapshot, which may be older than what another worker has just answered with. */
  refresh(): void {
    if (this.#isFresh) return;
    this.#isFresh = true;
    this.#root.resetReadTxn();
    queueMicrotask(() => {
      this.#isFresh = false;
    });
  }

  #makeRoom(): Map<Evicted, number> {
    const { maxBytes = DEFAULT_MAX_BYTES, maxHistoryBytes = maxBytes / 2 } = this.settings;
    const evicted = new Map<Evicted, number>();
    for (;;) {
      const decisions = Object.values(this.lists.sizes).reduce((sum, [, bytes]) => sum + bytes, 0);
      const used = { ...this.#used, decisions };
      const isFull = used.history + used.decisions + used.records + used.approvals > maxBytes;
      const spare = isFull ? EVICTED.find((each) => used[each] > LEAST_SHARE[each] * maxBytes) : undefined;
      const kind = used.history > maxHistoryBytes ? "history" : spare;
      if (!kind || !this.#evict(kind)) return evicted;
      evicted.set(kind, (evicted.get(kind) ?? 0) + 1);
    }
  }

  /** The row that would expire first, or the oldest entry of the largest list. */
  #evict(kind: Evicted): boolean {
    if (kind === "decisions") {
      const [largest] = Object.entries(this.lists.sizes).sort(([, a], [, b]) => b[1] - a[1]);
      return !!largest && this.lists.removeOldest(largest[0], 1) > 0;
    }
    const [first] = this.#due.getKeys({ start: [kind], limit: 1 });
    if (first) this.remove(first[2]);
    return first !== undefined;
  }
}
