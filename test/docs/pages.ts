import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

/** All but training/README.md, whose commands take hours. */
export const PAGES = ["datasets", "docs", "examples", "models"]
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
  .filter((path) => path.endsWith(".md"))
  .concat("README.md", "CHANGELOG.md", "CREDITS.md");

const BLOCK =
  /(?:`(?<name>[\w.-]+)`:\n\n)?^```(?<language>\w*)\n(?<code>.*?)^```\n(?:\n```text\n(?<prints>.*?)^```\n)?/gms;

/**
 * A page's code blocks. `name` is the file that the sentence before it ends with, and `prints` a text block straight
 * after it.
 */
export function blocksOf(page) {
  return Array.from(readFileSync(page, "utf8").matchAll(BLOCK), ({ groups }) => groups);
}

/** `npm run test:release` runs these, and `npm run test:docs` the others. */
export function needsRegistry(code) {
  return /\bnpm (ci|link|pack|install|run bench)\b/.test(code);
}

/** Each line must be in the output, whatever its spacing. `…` stands for any text. */
export function expectPrinted(output, prints = "") {
  const squeezed = (text) => text.replace(/\s+/g, " ").trim();
  for (const piece of prints.split(/[\n…]/)) expect(squeezed(output)).toContain(squeezed(piece));
}
