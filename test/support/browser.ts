import { chromium } from "playwright-core";
import { onTestFinished } from "vitest";
import { CHROMIUM } from "./chromium.js";

// Left alone, Chromium calls home at every start.
const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** A page in headless Chromium, which is closed with the test. */
export async function openPage(options) {
  const browser = await chromium.launch({ executablePath: CHROMIUM, args: FLAGS });
  onTestFinished(() => browser.close());
  return browser.newPage(options);
}
