import type { SentinelPolicy } from "../../../policy/sentinel.js";
import { readTexts } from "../../../sentinel/sentinel.js";
import type { Scanner } from "../../../sentinel/types.js";
import type { SampleResult } from "./run.js";
import type { Sample } from "./sample.js";

export type ScoredRow = SampleResult & { readonly score?: number };

/** A gateway logs the scores of hits alone. Its scanner has the others in its cache, so asking again costs little. */
export async function withScores(
  rows: readonly SampleResult[],
  samples: readonly Sample[],
  policy: SentinelPolicy,
  scanner: Scanner,
): Promise<ScoredRow[]> {
  const embedded = { ...policy, judge: undefined };
  const scored: ScoredRow[] = [];
  for (const [at, row] of rows.entries()) {
    const text = row.outcome === "error" ? undefined : samples[at]?.text;
    const [reading] = text === undefined ? [] : await readTexts([{ text, author: "third_party" }], embedded, scanner);
    scored.push({ ...row, score: reading?.score });
  }
  return scored;
}
