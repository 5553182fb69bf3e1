import { setImmediate as nextTurn } from "node:timers/promises";

/** The work between two turns of the event loop, in characters indexed: about 20 ms. */
export const SLICE = 200_000;

const PAUSE = new Error("the slice is used up");

/**
 * Lets other requests in while a large conversation is searched. Rules read their facts synchronously and cannot
 * wait. So a search that has used up its slice throws, keeps its progress, and goes on when the task is run again.
 */
export class Pace {
  #left = Number.POSITIVE_INFINITY;
  #carried = SLICE;
  #paused = false;

  /** Call it before a step, at a point from which the work can go on. Outside `run` it never throws. */
  spend(cost: number): void {
    if (this.#left <= 0) {
      this.#paused = true;
      throw PAUSE;
    }
    this.charge(cost);
  }

  /** For work that is done already. */
  charge(cost: number): void {
    this.#left -= cost;
  }

  /** The result of the first run of `task` that nothing paused. It may catch errors, but must not keep what follows. */
  async run<T>(task: () => T): Promise<T> {
    for (;;) {
      this.#left = this.#carried;
      this.#paused = false;
      try {
        const result = task();
        if (!this.#paused) return result;
      } catch (error) {
        if (!this.#paused) throw error;
      } finally {
        this.#carried = this.#paused ? SLICE : this.#left;
        this.#left = Number.POSITIVE_INFINITY;
      }
      await nextTurn();
    }
  }
}
