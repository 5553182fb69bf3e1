import { createHistogram } from "node:perf_hooks";
import type { Latency } from "./report/types.js";

const MICROSECONDS = 1000;

/** Counts and times requests, in the same memory however many there are. */
export class Meter {
  readonly #microseconds = createHistogram();
  answered = 0;
  failed = 0;

  /** `since` is when the request was due, which under load may be before it is sent. */
  async time<T>(send: () => Promise<T>, since = performance.now()): Promise<T> {
    try {
      const answer = await send();
      this.#microseconds.record(Math.max(1, Math.round((performance.now() - since) * MICROSECONDS)));
      this.answered++;
      return answer;
    } catch (error) {
      this.failed++;
      throw error;
    }
  }

  /** Of the answered requests, to three significant digits. */
  latency(): Latency | undefined {
    if (this.answered === 0) return undefined;
    const at = (percentile: number): number => this.#microseconds.percentile(percentile) / MICROSECONDS;
    return { requests: this.answered, p50: at(50), p90: at(90), p99: at(99), max: at(100) };
  }
}
