import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const folders = (process.env.PATH ?? "").split(delimiter);

export const CHROMIUM =
  process.env.CHROMIUM || NAMES.flatMap((name) => folders.map((at) => join(at, name))).find(existsSync);

/** Vitest's global setup: browser tests are never skipped in silence, and never in CI. */
export function setup() {
  if (CHROMIUM) return undefined;
  const remedy = "Put Chromium on PATH, or set CHROMIUM to its path.";
  if (process.env.CI === "true") throw new Error(`CI must run the browser tests. ${remedy}`);
  return () => console.warn(`The browser tests were SKIPPED. ${remedy}`);
}
