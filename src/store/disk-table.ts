import { chmodSync } from "node:fs";
import { join } from "node:path";
import { type Database, open, type RootDatabase, TransactionFlags } from "lmdb";
import { InputError } from "../errors.js";
import { EVICTED, type StoreSettings } from "./store.js";

const FORMAT_VERSION = 1;
const DEFAULT_MAX_BYTES = 1024 * 1024 * 1024;
/** A commit survives the process at once, and the machine after this long. */
const FLUSH_MS = 250;
const UNFLUSHED = TransactionFlags.ABORTABLE | TransactionFlags.SYNCHRONOUS_COMMIT | TransactionFlags.NO_SYNC_FLUSH;
/** Of the expired rows of one kind, in one commit. */
const MAX_SWEPT = 1000;
const PAGE = 4096;
/** A full store still keeps these shares of its bound, or it would never know a chain or show a decision again. */
const LEAST_SHARE = { history: 1 / 16, decisions: 1 / 4, records: 0, approvals: 0 };

export type Kind = (typeof EVICTED)[number];

export type Row = readonly [
  kind: Kind,
  expires: number,
  lasting: Buffer | undefined,
  transient: Buffer | undefined,
  /** In a list: its name, then the position. */
  place?: string,
];

/** Rows that expire, in one LMDB database that several processes can share. It keeps itself within its bounds. */
export class DiskTable {
  readonly #root: RootDatabase;
  readonly #rows: Database<Row, string>;
  readonly #due: Database<Buffer, [Kind, number, string]>;
  readonly #places: Database<string, string>;
  readonly #meta: Database<unknown, string>;
  /** In bytes, while a commit is under way. */
  #used = { history: 0, decisions: 0, records: 0, approvals: 0 };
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
    this.#places = this.#root.openDB("places", { encoding: "string" });
    if (!this.#meta.doesExist("version")) this.commit(() => this.#meta.putSync("version", FORMAT_VERSION));
  }

  get(name: string): Row | undefined {
    this.#refresh();
    const row = this.#rows.get(name);
    return row && row[1] > Date.now() ? row : undefined;
  }

  /** The names of a list's rows by their positions, newest first. */
  listed(list: string, range: { before?: string; offset?: number; limit?: number }): [string, string][] {
    this.#refresh();
    const { before = "~", offset, limit } = range;
    const [start, end] = [placeOf(list, before), placeOf(list, "")];
    const found = this.#places.getRange({ start, end, reverse: true, exclusiveStart: true, offset, limit });
    return Array.from(found, ({ key, value }) => [key.slice(end.length), value]);
  }

  /** Only within `commit`, like `remove`. */
  put(name: string, row: Row): void {
    const [kind, expires, , , place] = row;
    this.remove(name);
    this.#rows.putSync(name, row);
    this.#due.putSync([kind, expires, name], NOTHING);
    if (place) this.#places.putSync(place, name);
    this.#used[kind] += weightOf(row);
  }

  remove(name: string): void {
    const row = this.#rows.get(name);
    if (!row) return;
    const [kind, expires, , , place] = row;
    this.#rows.removeSync(name);
    this.#due.removeSync([kind, expires, name]);
    if (place) this.#places.removeSync(place);
    this.#used[kind] -= weightOf(row);
  }

  /**
   * All of `work` happens or none. It runs on this thread, since the library's own writer ends the process when the
   * disk is full, and costs more than a commit does.
   */
  commit<T>(work: () => T): T {
    const [result, evicted] = this.#root.transactionSync(() => {
      Object.assign(this.#used, this.#meta.get("used") ?? Object.fromEntries(EVICTED.map((kind) => [kind, 0])));
      const done = [work(), this.#makeRoom()] as const;
      this.#meta.putSync("used", this.#used);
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
    if (EVICTED.every((kind) => expired(kind).length === 0)) return false;
    return this.commit(() => {
      const names = EVICTED.flatMap(expired);
      for (const name of names) this.remove(name);
      return names.length >= MAX_SWEPT;
    });
  }

  async close(): Promise<void> {
    if (this.#flush) this.#sync();
    await this.#flushed;
    await this.#root.close();
  }

  #sync(): void {
    clearTimeout(this.#flush);
    const root = this.#root as unknown as { sync(done: () => void): void };
    this.#flush = undefined;
    this.#flushed = this.#flushed.then(() => new Promise<void>((done) => root.sync(done)));
  }

  /** The library reads from a snapshot, which may be older than what another worker has just answered with. */
  #refresh(): void {
    if (this.#isFresh) return;
    this.#isFresh = true;
    this.#root.resetReadTxn();
    queueMicrotask(() => {
      this.#isFresh = false;
    });
  }

  /** Of each kind, what would expire first goes first. */
  #makeRoom(): Map<Kind, number> {
    const { maxBytes = DEFAULT_MAX_BYTES, maxHistoryBytes = maxBytes / 2 } = this.settings;
    const used = this.#used;
    const evicted = new Map<Kind, number>();
    for (;;) {
      const isFull = used.history + used.decisions + used.records + used.approvals > maxBytes;
      const spare = isFull ? EVICTED.find((each) => used[each] > LEAST_SHARE[each] * maxBytes) : undefined;
      const kind = used.history > maxHistoryBytes ? "history" : spare;
      const [first] = kind ? this.#due.getKeys({ start: [kind], limit: 1 }) : [];
      if (!first) return evicted;
      this.remove(first[2]);
      if (first[1] > Date.now()) evicted.set(first[0], (evicted.get(first[0]) ?? 0) + 1);
    }
  }
}

const NOTHING = Buffer.alloc(0);

export function placeOf(list: string, position: string): string {
  return `${list}/${position}`;
}

/** What a row takes in the file. A large one has pages of its own, and the others lie in pages that are half full. */
function weightOf([, , lasting, transient]: Row): number {
  const bytes = (lasting?.length ?? 0) + (transient?.length ?? 0) + 128;
  return bytes > PAGE / 2 ? PAGE * Math.ceil(bytes / PAGE) + 256 : 2 * bytes;
}
