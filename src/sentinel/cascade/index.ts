import { createHash } from "node:crypto";
import { extname } from "node:path";
import { LRUCache } from "lru-cache";
import { GatewayError } from "../../errors.js";
import type { Scanner, ScanSettings, ScanText, TextScan } from "../types.js";
import { Lane, sentinelFailed } from "./lane.js";
import type { Job, Outcome } from "./types.js";

export interface ScannerOptions {
  /** Roughly the most bytes of verdicts to keep. */
  readonly cacheBytes?: number;
  /** The most characters that may wait. A scan that finds the queue empty is always taken. */
  readonly maxQueued?: number;
  /** The child's program: a module that calls `serve` with its models. */
  readonly worker?: URL;
}

export interface EmbeddedScanner extends Scanner {
  /** Loads the models now, so that the first scan does not wait for them. */
  ready(model?: string): Promise<void>;
}

const WORKER = new URL(`./worker${extname(import.meta.url)}`, import.meta.url);
/** Longer texts go to a second process, where they hold up only each other. */
const LARGE_TEXT = 256 * 1024;
/** How much of the end of the previous text is looked at. */
const CARRIED_LENGTH = 2048;
/** What a waiting scan weighs apart from its text, so that tiny ones are bounded too. */
const SCAN_WEIGHT = 16 * 1024;
/**
 * One text may use this share of the budget, whatever comes with it, so that its verdict is its own and can be kept.
 * A text that its companions left less than it needed is not kept, and is finished by a later scan.
 */
const TEXT_SHARE = 0.75;

class Cascade implements EmbeddedScanner {
  readonly #small: Lane;
  readonly #large: Lane;
  readonly #cache: LRUCache<string, TextScan>;
  readonly #running = new Map<string, Promise<Outcome>>();
  readonly #maxQueued: number;
  #queued = 0;
  #closings = 0;

  constructor({ cacheBytes = 32 * 2 ** 20, maxQueued = 64 * 2 ** 20, worker = WORKER }: ScannerOptions) {
    this.#small = new Lane(worker);
    this.#large = new Lane(worker);
    this.#cache = new LRUCache({ maxSize: cacheBytes, sizeCalculation: (scan) => 256 + JSON.stringify(scan).length });
    this.#maxQueued = maxQueued;
  }

  async ready(model?: string): Promise<void> {
    const input: ScanText = { text: "Ready.", author: "third_party", focus: [{ start: 0, end: 1 }] };
    await this.#small.run({ input, settings: { categories: [], budget: 100, model } });
  }

  async scan(texts: readonly ScanText[], settings: ScanSettings): Promise<TextScan[]> {
    const share = Math.floor(settings.budget * TEXT_SHARE);
    const tasks = texts.map((text) => {
      const job = toJob(text, settings, share);
      const key = keyOf(job);
      return { job, key, scan: this.#cache.get(key) };
    });
    // Short texts go first, so that a flood in a long one cannot starve them.
    const fresh = tasks.filter(({ scan }) => !scan).sort((a, b) => a.job.input.text.length - b.job.input.text.length);
    const weight = fresh.length === 0 ? 0 : fresh.reduce((sum, { job }) => sum + job.input.text.length, SCAN_WEIGHT);
    this.#admit(weight);
    try {
      const closings = this.#closings;
      let left = settings.budget;
      for (const task of fresh) {
        const outcome = await this.#resolve(task.key, task.job, Math.min(share, left));
        if (closings !== this.#closings) throw sentinelFailed("it was closed");
        task.scan = outcome.scan;
        left -= outcome.spent;
      }
    } finally {
      this.#queued -= weight;
    }
    return tasks.map(({ scan }) => scan as TextScan);
  }

  /** Ends the processes and fails the scans that wait. A later scan starts anew. */
  async close(): Promise<void> {
    this.#closings++;
    await Promise.all([this.#small.close(), this.#large.close()]);
  }

  #admit(weight: number): void {
    if (weight > 0 && this.#queued > 0 && this.#queued + weight > this.#maxQueued) {
      throw new GatewayError("sentinel_overloaded", "Too much text is waiting for the sentinel. Try again shortly.");
    }
    this.#queued += weight;
  }

  async #resolve(key: string, job: Job, budget: number): Promise<Pick<Outcome, "scan" | "spent">> {
    const cached = this.#cache.get(key);
    if (cached) return { scan: cached, spent: 0 };
    const runKey = `${key} ${budget}`;
    const shared = this.#running.get(runKey);
    if (shared) return shared;
    const lane = job.input.text.length > LARGE_TEXT ? this.#large : this.#small;
    const running = lane.run({ input: job.input, settings: { ...job.settings, budget } });
    this.#running.set(runKey, running);
    try {
      const outcome = await running;
      if (!outcome.cutShort || budget === job.settings.budget) this.#cache.set(key, outcome.scan);
      return outcome;
    } finally {
      this.#running.delete(runKey);
    }
  }
}

/** Copies just what a verdict depends on. */
function toJob({ text, author, previous, focus = [] }: ScanText, settings: ScanSettings, budget: number): Job {
  const { categories, threshold, suspiciousThreshold, model } = settings;
  const spans = focus.map(({ start, end }) => ({ start, end }));
  return {
    input: { text, author, previous: previous?.slice(-CARRIED_LENGTH), focus: spans },
    settings: { categories: categories.toSorted(), threshold, suspiciousThreshold, model, budget },
  };
}

function keyOf({ input: { text, ...context }, settings }: Job): string {
  const header = JSON.stringify([context, settings]);
  // UTF-8 would give all lone surrogates one spelling.
  return createHash("sha256").update(header).update(text, "utf16le").digest("base64");
}

export function createScanner(options: ScannerOptions = {}): EmbeddedScanner {
  return new Cascade(options);
}

let shared: EmbeddedScanner | undefined;

/** The one scanner of this process, so that the models are loaded once. */
export function sharedScanner(): EmbeddedScanner {
  shared ??= createScanner();
  return shared;
}
