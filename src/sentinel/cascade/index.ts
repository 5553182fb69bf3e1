import { extname } from "node:path";
import { LRUCache } from "lru-cache";
import { GatewayError, messageOf } from "../../errors.js";
import { loadCheapModels } from "../models/index.js";
import type { Scanner, ScanSettings, ScanText, Sentence, TextScan } from "../types.js";
import { Lane, sentinelFailed } from "./lane.js";
import { digestOf, remembering } from "./remember.js";
import { lastSentence, triage } from "./triage.js";
import type { CheapModels, Job, Outcome } from "./types.js";

export interface ScannerOptions {
  /** Roughly the most bytes of verdicts to keep. Recent texts, and the readings in each child, take half as much. */
  readonly cacheBytes?: number;
  /** The most characters that may wait. A scan that finds the queue empty is always taken. */
  readonly maxQueued?: number;
  /** The child's program: a module that calls `serve` with its models. */
  readonly worker?: URL;
  /** The same cheap models as the child has, for this process. */
  readonly loadCheap?: () => CheapModels;
}

export interface EmbeddedScanner extends Scanner {
  /** Loads the models now, so that the first scan does not wait for them. */
  ready(model?: string): Promise<void>;
}

const WORKER = new URL(`./worker${extname(import.meta.url)}`, import.meta.url);
/** Longer texts go to a second process, where they hold up only each other. */
const LARGE_TEXT = 256 * 1024;
/** The most characters of one scan that the cheap models read in this process, where all else waits for them. */
const LOCAL_LENGTH = 8 * 1024;
const CLEAN: TextScan = { hits: [], score: 0 };
/** How much of the end of the previous text is looked at. */
const CARRIED_LENGTH = 2048;
/** What a waiting scan weighs apart from its text, so that tiny ones are bounded too. */
const SCAN_WEIGHT = 16 * 1024;
/**
 * One text may use this share of the budget, whatever comes with it, so that its verdict is its own and can be kept.
 * A text that its companions left less than it needed is not kept, and is finished by a later scan.
 */
const TEXT_SHARE = 0.75;

interface Task {
  readonly job: Job;
  readonly key: string;
  scan: TextScan | undefined;
}

class Cascade implements EmbeddedScanner {
  readonly #small: Lane;
  readonly #large: Lane;
  readonly #cache: LRUCache<string, TextScan>;
  readonly #running = new Map<string, Promise<Outcome>>();
  readonly #maxQueued: number;
  readonly #loadCheap: () => CheapModels;
  /** Each request brings all its earlier texts again, and finding one costs less than hashing it. */
  readonly #digestOf: (text: string) => string;
  readonly #endOf: (text: string) => { readonly sentence?: Sentence };
  #cheap: CheapModels | undefined;
  #queued = 0;
  #closings = 0;

  constructor({
    cacheBytes = 32 * 2 ** 20,
    maxQueued = 64 * 2 ** 20,
    worker = WORKER,
    loadCheap = loadCheapModels,
  }: ScannerOptions) {
    const args = [String(Math.ceil(cacheBytes / 2))];
    this.#small = new Lane(worker, args);
    this.#large = new Lane(worker, args);
    this.#loadCheap = loadCheap;
    this.#digestOf = remembering(cacheBytes / 2, digestOf);
    this.#endOf = remembering(cacheBytes / 64, (text) => ({ sentence: lastSentence(text) }));
    this.#cache = new LRUCache({ maxSize: cacheBytes, sizeCalculation: (scan) => 256 + JSON.stringify(scan).length });
    this.#maxQueued = maxQueued;
  }

  async ready(model?: string): Promise<void> {
    const input: ScanText = { text: "Ready.", author: "third_party", focus: [{ start: 0, end: 1 }] };
    await this.#small.run({ input, settings: { categories: [], budget: 100, model } });
    this.#cheap ??= this.#loadCheap();
  }

  async scan(texts: readonly ScanText[], settings: ScanSettings): Promise<TextScan[]> {
    const share = Math.floor(settings.budget * TEXT_SHARE);
    const shared = settingsOf(settings, share);
    const prefix = this.#digestOf(JSON.stringify(shared));
    const tasks = texts.map((text): Task => {
      const input = inputOf(text);
      const key = prefix + this.#keyOf(input);
      return { job: { input, settings: shared }, key, scan: this.#cache.get(key) };
    });
    // Short texts go first, so that a flood in a long one cannot starve them.
    const unknown = tasks.filter(({ scan }) => !scan).sort((a, b) => a.job.input.text.length - b.job.input.text.length);
    this.#clearLocally(unknown);
    const fresh = unknown.filter(({ scan }) => !scan);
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

  #keyOf({ text, author, previous = "", focus = [] }: ScanText): string {
    const spans = focus.map(({ start, end }) => `${start}-${end}`).join();
    return this.#digestOf(text) + this.#digestOf(previous) + author + spans;
  }

  /** Most texts have no candidate, and finding that out costs less than the trip to the child. */
  #clearLocally(tasks: readonly Task[]): void {
    let left = LOCAL_LENGTH;
    for (const task of tasks) {
      const { text, previous = "", focus = [] } = task.job.input;
      left -= text.length + previous.length;
      if (left < 0) return;
      if (focus.length > 0 || this.#hasCandidates(task.job)) continue;
      task.scan = CLEAN;
      this.#cache.set(task.key, CLEAN);
    }
  }

  #hasCandidates(job: Job): boolean {
    try {
      this.#cheap ??= this.#loadCheap();
      return triage(job, this.#cheap, (previous) => this.#endOf(previous).sentence).candidates.length > 0;
    } catch (error) {
      throw sentinelFailed(messageOf(error));
    }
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

/** These two copy just what a verdict depends on. */
function inputOf({ text, author, previous, focus = [] }: ScanText): ScanText {
  const spans = focus.map(({ start, end }) => ({ start, end }));
  return { text, author, previous: previous?.slice(-CARRIED_LENGTH), focus: spans };
}

function settingsOf({ categories, threshold, suspiciousThreshold, model }: ScanSettings, budget: number): ScanSettings {
  return { categories: categories.toSorted(), threshold, suspiciousThreshold, model, budget };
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
