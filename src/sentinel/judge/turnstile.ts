import { JudgeError } from "./error.js";

interface Waiter {
  resolve(): void;
  reject(error: Error): void;
}

/** Lets a few tasks run at once, and a bounded number wait. */
export class Turnstile {
  private running = 0;
  private readonly waiting: Waiter[] = [];

  constructor(private readonly limits: { readonly running: number; readonly waiting: number }) {}

  async run<T>(task: () => Promise<T>): Promise<T> {
    if (this.running < this.limits.running) this.running++;
    else await this.wait();
    try {
      return await task();
    } finally {
      const next = this.waiting.shift();
      if (next) next.resolve();
      else this.running--;
    }
  }

  dismissWaiting(error: Error): void {
    for (const waiter of this.waiting.splice(0)) waiter.reject(error);
  }

  private wait(): Promise<void> {
    if (this.waiting.length >= this.limits.waiting) throw new JudgeError("Too many texts are waiting for the judge.");
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }
}
