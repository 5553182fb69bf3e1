import { onTestFinished } from "vitest";
import { openStore } from "../../src/store/open.js";
import { SECRET } from "../support/redis.js";

export const HOUR = 3_600_000;

/** A store that is closed when the test ends. */
export async function opened(redis, options = {}) {
  const store = await openStore({ redis, secret: SECRET, ...options });
  onTestFinished(() => store.close());
  return store;
}
