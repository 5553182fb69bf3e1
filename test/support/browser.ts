import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { onTestFinished } from "vitest";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

// Left alone, Chromium calls home at every start.
const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = process.env.CHROMIUM || NAMES.flatMap((name) => folders.map((at) => join(at, name))).find(existsSync);
  if (!found) throw new Error("This test needs Chromium. Put it on PATH, or set CHROMIUM to its path.");
  return found;
}

/** A page in headless Chromium, which is closed with the test. */
export async function openPage() {
  const browser = await chromium.launch({ executablePath: findChromium(), args: FLAGS });
  onTestFinished(() => browser.close());
  return browser.newPage();
}
