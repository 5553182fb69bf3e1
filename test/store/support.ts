import { onTestFinished } from "vitest";
import { openStore } from "../../src/store/open.js";
import { SECRET } from "../support/redis.js";

export const HOUR = 3_600_000;

/** A store that is closed when the test ends. `place` is the URL of a Redis, or `{ dataDir }`. */
export async function opened(place, options = {}) {
  const store = await openStore({
    ...(typeof place === "string" ? { redis: place } : place),
    secret: SECRET,
    ...options,
  });
  onTestFinished(() => store.close());
  return store;
}
