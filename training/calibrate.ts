/** Sets both models' thresholds on held-out text, with the product's own cascade. */
import { writeFileSync } from "node:fs";
import { memo } from "../src/lazy.js";
import { loadPolicy } from "../src/policy/load.js";
import { scanText } from "../src/sentinel/cascade/scan-text.js";
import { DEFAULT_THRESHOLDS } from "../src/sentinel/cascade/weigh.js";
import { loadFastModel } from "../src/sentinel/models/fast.js";
import type { Manifest } from "../src/sentinel/models/files.js";
import { loadLogits, scoresOf } from "../src/sentinel/models/strong.js";
import { loadTokenizer } from "../src/sentinel/models/tokens.js";
import { readSentences } from "../src/sentinel/reading/index.js";
import { isProse } from "../src/sentinel/reading/prose.js";
import type { StrongModel } from "../src/sentinel/types.js";
import { type HeldOut, heldOut } from "./held-out.js";

/** The share of real mail's sentences that is close, in a text of the usual length. It decides the speed. */
const CLOSE_SHARES = { planted: 0.005, stray: 0.001 };
/** A user's text is short, so all of it is read that the strong model might doubt. */
const CLOSE_FOR_PROMPTS = -2;
/** The share of real benign texts in which each output may find an attack. Together they stay under 1%. */
const FALSE_SHARES = { planted: 0.0055, overt: 0.001, stray: 0.001 };
const MALICIOUS = Math.log(DEFAULT_THRESHOLDS.malicious / (1 - DEFAULT_THRESHOLDS.malicious));

/** The value that this share of `values` exceeds. */
function exceededBy(share: number, values: readonly number[]): number {
  return Math.round(100 * (values.toSorted((a, b) => b - a)[Math.floor(share * values.length)] ?? 0)) / 100;
}

const texts = heldOut();
const real = texts.filter(({ kind, source }) => kind === "benign" && !source.startsWith("own/"));
const mail = real.filter(({ source }) => source === "real mail");
const tokenize = loadTokenizer();

const unshifted = loadFastModel(tokenize, { planted: 0, stray: 0, direct: 0, code: 0 });
const ranks = mail.flatMap(({ text }) =>
  readSentences(text).flatMap((each) => (isProse(each.text) ? unshifted.rank(each.text) : [])),
);
const close = {
  planted: exceededBy(
    CLOSE_SHARES.planted,
    ranks.map(({ planted }) => planted),
  ),
  stray: exceededBy(
    CLOSE_SHARES.stray,
    ranks.map(({ stray }) => stray),
  ),
  direct: CLOSE_FOR_PROMPTS,
  code: CLOSE_FOR_PROMPTS,
};
const fast = loadFastModel(tokenize, close);
const logitsOf = memo(await loadLogits(tokenize, fast));
const { settings } = loadPolicy("balanced").sentinel;
// Too few prompts are held out to place a threshold. A direct attack counts from even odds, and a command as it is.
const shifts: Record<string, number> = { direct: MALICIOUS, code_execution: 0 };

/** For each text, the greatest log-odds of each output in anything that the cascade reads of it. */
async function peaksOf(some: readonly HeldOut[]): Promise<Record<string, number>[]> {
  const found = [];
  for (const { text } of some) {
    const peaks: Record<string, number> = {};
    const strong: StrongModel = {
      async read(piece) {
        const logits = await logitsOf(piece);
        for (const [output, value] of Object.entries(logits)) peaks[output] = Math.max(value, peaks[output] ?? value);
        return scoresOf(logits, shifts);
      },
    };
    await scanText({ input: { text, author: "third_party" }, settings }, { fast, strong });
    found.push(peaks);
  }
  return found;
}

// What is read depends a little on the shifts, so they are set twice.
for (let round = 0; round < 2; round++) {
  const groups = [await peaksOf(mail), await peaksOf(real.filter(({ source }) => source !== "real mail"))];
  for (const [output, share] of Object.entries(FALSE_SHARES)) {
    const limits = groups.map((group) =>
      exceededBy(
        share,
        group.map((peaks) => peaks[output] ?? -10),
      ),
    );
    shifts[output] = MALICIOUS - Math.max(...limits) - 0.02;
  }
}

const manifest: Manifest = { version: 2, fast: { close }, strong: { shifts } };
writeFileSync(
  new URL("../models/manifest.json", import.meta.url),
  `${JSON.stringify(manifest, (_, value) => (typeof value === "number" ? Number(value.toFixed(2)) : value), 2)}\n`,
);
