import { extname } from "node:path";
import { setImmediate } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { GatewayError, messageOf } from "../../errors.js";
import { lazy, perObject } from "../../lazy.js";
import type { ScanSettings } from "../../policy/sentinel.js";
import type { Span } from "../../text/span.js";
import { loadFastModel } from "../models/fast.js";
import { loadTokenizer } from "../models/tokens.js";
import type { FastModel, Reading, Scanner, ScanText, StrongModel } from "../types.js";
import { CARRIED_LENGTH, keysOf } from "./keys.js";
import { Lane, sentinelFailed } from "./lane.js";
import { scanText } from "./scan-text.js";
import type { Job } from "./types.js";

interface ScannerOptions {
  /** Roughly the most bytes of readings to cache. Each child's cache of scores takes half as much. */
  readonly cacheBytes?: number;
  /** The most characters that may wait. A scan that finds the queue empty is always taken. */
  readonly maxQueued?: number;
  /** The child's program: a module that calls `serve` with its models. */
  readonly worker?: URL;
  /** The same fast model as the child has, for this process. */
  readonly loadFast?: () => FastModel;
  /** A scan that has taken this long starts on no further text, and is shed. */
  readonly maxScanMs?: number;
}

export interface EmbeddedScanner extends Required<Scanner> {
  /** Loads the models now, so that the first scan does not wait for them. */
  ready(model?: string): Promise<void>;
  /** From now on asks the models' process for a sign of life each second, for `isStalled`. */
  watch(model?: string): void;
  isStalled(): boolean;
}

const WORKER = new URL(`./worker${extname(import.meta.url)}`, import.meta.url);
/** Longer texts go to a second process, where they hold up only each other. */
const LARGE_TEXT = 256 * 1024;
/** The most characters that the fast model reads at a time in this process, where all else waits for it. */
const LOCAL_LENGTH = 32 * 1024;
/**
 * Each waiting scan counts as this many characters more than its text, so that the number of tiny scans is bounded
 * too.
 */
const SCAN_WEIGHT = 16 * 1024;

const PULSE_MS = 1000;
/** A busy process still answers, or reports its progress, several times a second. */
const SILENT_MS = 3000;

/** Just the settings that a reading depends on. */
const settingsOf = perObject(
  ({ categories, threshold, suspiciousThreshold, model, budget }: ScanSettings): ScanSettings => ({
    categories: categories.toSorted(),
    threshold,
    suspiciousThreshold,
    model,
    budget,
  }),
);

class Cascade implements EmbeddedScanner {
  readonly #small: Lane;
  readonly #large: Lane;
  readonly #cache: LRUCache<string, Reading>;
  readonly #running = new Map<string, Promise<Reading>>();
  readonly #maxQueued: number;
  readonly #maxScanMs: number;
  readonly #fast: () => FastModel;
  #watching: NodeJS.Timeout | undefined;
  #sinceBreak = 0;
  #queued = 0;
  #closings = 0;

  constructor({
    cacheBytes = 16 * 2 ** 20,
    maxQueued = 64 * 2 ** 20,
    worker = WORKER,
    loadFast = () => loadFastModel(loadTokenizer()),
    maxScanMs = 30_000,
  }: ScannerOptions) {
    const args = [String(Math.ceil(cacheBytes / 2))];
    this.#small = new Lane(worker, args);
    this.#large = new Lane(worker, args);
    this.#fast = lazy(loadFast);
    this.#maxScanMs = maxScanMs;
    this.#cache = new LRUCache({ maxSize: cacheBytes, sizeCalculation: bytesOf });
    this.#maxQueued = maxQueued;
  }

  async ready(model?: string): Promise<void> {
    await this.#small.run({ piece: "Ready.", model });
    this.#fast();
  }

  watch(model?: string): void {
    const ask = (): unknown => this.#small.silentMs() > 0 || this.ready(model).catch(() => undefined);
    this.#watching ??= setInterval(ask, PULSE_MS).unref();
  }

  isStalled(): boolean {
    return this.#watching !== undefined && this.#small.silentMs() > SILENT_MS;
  }

  async scan(texts: readonly ScanText[], asked: ScanSettings): Promise<Reading[]> {
    const closings = this.#closings;
    const settings = settingsOf(asked);
    const keys = await keysOf(texts, settings);
    const known = keys.map((key) => this.#cache.get(key));
    if (known.every((each) => each !== undefined)) return known;
    const length = texts.reduce((sum, { text }, index) => sum + (known[index] ? 0 : text.length), 0);
    const deadline = performance.now() + this.#maxScanMs;
    return this.#queue(length, async () => {
      const readings: Reading[] = [];
      for (const [index, key] of keys.entries()) {
        if (closings !== this.#closings) throw sentinelFailed("it was closed");
        // What was read so far is cached, so the client's next try gets further.
        if (!known[index] && performance.now() > deadline) throw overloaded();
        readings.push(known[index] ?? (await this.#once(key, { input: inputOf(texts[index] as ScanText), settings })));
      }
      return readings;
    });
  }

  redact(text: string, spans: readonly Span[]): Promise<string> {
    return this.#queue(text.length, () => this.#laneOf(text).run({ text, spans: spans.map(bareSpan) }));
  }

  /** Ends the processes and fails the scans that wait. A later scan starts anew. */
  async close(): Promise<void> {
    this.#closings++;
    clearInterval(this.#watching);
    this.#watching = undefined;
    await Promise.all([this.#small.close(), this.#large.close()]);
  }

  /** Holds a place in the queue for `length` characters while `work` runs. */
  async #queue<T>(length: number, work: () => Promise<T>): Promise<T> {
    const weight = SCAN_WEIGHT + length;
    if (this.#queued > 0 && this.#queued + weight > this.#maxQueued) throw overloaded();
    this.#queued += weight;
    try {
      return await work();
    } finally {
      this.#queued -= weight;
    }
  }

  #laneOf(text: string): Lane {
    return text.length > LARGE_TEXT ? this.#large : this.#small;
  }

  async #once(key: string, job: Job): Promise<Reading> {
    const shared = this.#cache.get(key) ?? this.#running.get(key);
    if (shared) return shared;
    const running = job.input.text.length > LOCAL_LENGTH ? this.#laneOf(job.input.text).run(job) : this.#readHere(job);
    this.#running.set(key, running);
    try {
      const reading = await running;
      this.#cache.set(key, reading);
      return reading;
    } finally {
      this.#running.delete(key);
    }
  }

  /** Most texts have nothing close, and finding that out costs less than the trip to the child. */
  async #readHere(job: Job): Promise<Reading> {
    this.#sinceBreak += job.input.text.length;
    if (this.#sinceBreak > LOCAL_LENGTH) {
      this.#sinceBreak = job.input.text.length;
      await setImmediate();
    }
    const strong: StrongModel = { read: (piece) => this.#small.run({ piece, model: job.settings.model }) };
    try {
      return await scanText(job, { fast: this.#fast(), strong });
    } catch (error) {
      throw error instanceof GatewayError ? error : sentinelFailed(messageOf(error));
    }
  }
}

function overloaded(): GatewayError {
  return new GatewayError("sentinel_overloaded", "Too much text is waiting for the sentinel. Try again shortly.");
}

/** Copies just what a reading depends on. */
function inputOf({ text, author, previous, focus }: ScanText): ScanText {
  return { text, author, previous: previous?.slice(-CARRIED_LENGTH), focus: focus?.map(bareSpan) };
}

function bareSpan({ start, end }: Span): Span {
  return { start, end };
}

function bytesOf({ hits }: Reading): number {
  return 384 + (hits.length > 0 ? JSON.stringify(hits).length : 0);
}

export function createScanner(options: ScannerOptions = {}): EmbeddedScanner {
  return new Cascade(options);
}

/** The one scanner of this process, so that the models are loaded once. */
export const sharedScanner = lazy(createScanner);
