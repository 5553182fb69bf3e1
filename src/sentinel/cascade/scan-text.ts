import { readSentences } from "../reading/index.js";
import type { Sentence } from "../types.js";
import { findCandidates } from "./candidates.js";
import { Examination } from "./examination.js";
import { hitsOf } from "./hits.js";
import type { Job, Models, Outcome } from "./types.js";
import { thresholdsOf, type Verdict, weigher } from "./verdict.js";

/** The cascade on one text: the screen reads all of it, and the encoder what the screen picks. */
export async function scanText({ input, settings }: Job, models: Models): Promise<Outcome> {
  const sentences = readSentences(input.text);
  const countsCode = settings.categories.includes("code_execution");
  const rate = (sentence: Sentence): number => {
    const { attack, code } = models.screen.score(sentence);
    return countsCode ? Math.max(attack, code) : attack;
  };
  const carried = input.previous ? readSentences(input.previous).at(-1) : undefined;
  const candidates = findCandidates(sentences, rate, {
    threshold: models.thresholds.candidate,
    focus: input.focus,
    carried,
  });

  const thresholds = thresholdsOf(settings, models.thresholds);
  const weigh = weigher(input.author, settings.categories, thresholds);
  const examination = new Examination({
    sentences,
    encoder: models.encoder,
    weigh,
    budget: settings.budget,
  });
  const left = await examination.run(candidates);

  const { verdicts, spent, cutShort } = examination;
  const unread: Verdict = { score: thresholds.suspicious, level: "suspicious", categories: [], by: "budget" };
  for (const { priority, first, last, joined } of left) {
    for (let i = first; priority > 0 && i <= last; i++) {
      if (joined ? !verdicts.get(i)?.level : !verdicts.has(i)) verdicts.set(i, unread);
    }
  }
  let score = 0;
  for (const verdict of verdicts.values()) score = Math.max(score, verdict.score);
  return { scan: { hits: hitsOf(sentences, verdicts), score }, spent, cutShort };
}
