import { setImmediate } from "node:timers/promises";

let gathering: Promise<void> | undefined;

/**
 * Waits for the other requests that became ready in this turn of the event loop. From there they take each step
 * together, while its code is in the processor's caches, and their writes wake the other end once.
 */
export function cohort(): Promise<void> {
  gathering ??= setImmediate().then(() => {
    gathering = undefined;
  });
  return gathering;
}
