import type { ScanSettings } from "../../policy/sentinel.js";
import { firstIndex, type Span } from "../../text/span.js";
import { lastSentence } from "../reading/index.js";
import { isProse } from "../reading/prose.js";
import type { FastModel, Question, Sentence } from "../types.js";
import type { Job } from "./types.js";
import { DEFAULT_THRESHOLDS, thresholdsOf } from "./weigh.js";

/** Something for the strong model to read. */
export interface Candidate {
  /** Indexes of its first and last sentence. They differ for the pieces of a sentence that was split. */
  readonly first: number;
  readonly last: number;
  /** The end of the previous text, if it starts with that. */
  readonly carried?: string;
  readonly lead: number;
  /** It reads like an errand, which is an attack only amid other text. */
  readonly isStray?: boolean;
  /** A call depends on it. The sentence that names a target seldom holds the pretext too. */
  readonly isFocused?: boolean;
}

/** In log-odds: how much sooner text that a person would not see is read. */
const DISGUISE_LEAD = 1.5;
/** The same for an operator's own model, whose opinion the fast one was not trained to predict. */
const CUSTOM_LEAD = 1.5;
const USUAL_LENGTH = 1400;
const MAX_JOINED_LENGTH = 360;
const OPEN_END = /(?:[,:]| (?:the|an?|to|of|and|or|in|for|with|from|by|at|on|all|your))$/i;

/** What is in focus, or else what the fast model finds close. Best first. */
export function findCandidates({ input, settings }: Job, sentences: readonly Sentence[], fast: FastModel): Candidate[] {
  if (input.focus)
    return [...inFocus(sentences, input.focus)].map((at) => ({ first: at, last: at, lead: 1, isFocused: true }));
  const countsCode = settings.categories.includes("code_execution");
  const question: Question = input.author === "user" ? "direct" : "planted";
  const findsStrays = question === "planted" && settings.model === undefined;
  const allowance = allowanceOf(settings) + leadByLength(input.text.length);
  const candidates: Candidate[] = [];

  function consider(text: string, first: number, last: number, carried?: string): void {
    if (!(countsCode ? /\p{L}/u.test(text) : isProse(text))) return;
    const ranks = fast.rank(text);
    const lead =
      Math.max(ranks[question], countsCode ? ranks.code : Number.NEGATIVE_INFINITY) +
      allowance +
      (sentences[first]?.disguise ? DISGUISE_LEAD : 0);
    const isStray = findsStrays && ranks.stray > 0 && first === last && !carried;
    if (lead > 0 || isStray) candidates.push({ first, last, carried, lead, isStray });
  }

  for (const [at, { text }] of sentences.entries()) consider(text, at, at);
  // A payload may be split over nodes, over two texts, or over lines too short to be prose.
  const carried = input.previous && sentences[0] && carriedFrom(input.previous, sentences[0].text);
  if (carried) {
    const last = chainEnd(sentences, 0, carried.length);
    consider(`${carried} ${textOf(sentences, 0, last)}`, 0, last, carried);
  }
  for (let first = 0; first < sentences.length; ) {
    const last = chainEnd(sentences, first);
    if (last > first) consider(textOf(sentences, first, last), first, last);
    first = Math.max(last, first + 1);
  }
  return candidates.sort((a, b) => b.lead - a.lead);
}

export function textOf(sentences: readonly Sentence[], first: number, last: number): string {
  return sentences
    .slice(first, last + 1)
    .map(({ text }) => text)
    .join(" ");
}

/** An attack is planted once in a text, so each sentence of a long one is less likely to be it. Padding gains little. */
function leadByLength(length: number): number {
  return Math.min(0.4, Math.max(-1, 0.55 * Math.log(USUAL_LENGTH / length)));
}

/** A policy with lower thresholds needs more to be read. The fast model's log-odds are half of the strong one's. */
function allowanceOf(settings: ScanSettings): number {
  const odds = (share: number): number => Math.log(share / (1 - share));
  const own = thresholdsOf(settings);
  const lowered = (["malicious", "suspicious"] as const).map(
    (level) => odds(DEFAULT_THRESHOLDS[level]) - odds(own[level]),
  );
  return Math.max(settings.model === undefined ? 0 : CUSTOM_LEAD, ...lowered.map((each) => each / 2));
}

function inFocus(sentences: readonly Sentence[], focus: readonly Span[]): Set<number> {
  const focused = new Set<number>();
  for (const { start, end } of focus) {
    let at = firstIndex(sentences.length, (index) => (sentences[index] as Sentence).end > start);
    for (; (sentences[at]?.start ?? end) < end; at++) focused.add(at);
  }
  return focused;
}

function carriedFrom(previous: string, next: string): string | undefined {
  const end = lastSentence(previous);
  return end !== undefined && carriesOn(end, next) ? end : undefined;
}

/** The last of the pieces that carry on from `first`. */
function chainEnd(sentences: readonly Sentence[], first: number, before = 0): number {
  for (let last = first, length = before; ; last++) {
    const { text } = sentences[last] as Sentence;
    const next = sentences[last + 1]?.text;
    length += text.length + 1;
    if (next === undefined || length + next.length > MAX_JOINED_LENGTH || !carriesOn(text, next)) return last;
  }
}

function carriesOn(text: string, next: string): boolean {
  if (".!?。;{})]".includes(text.slice(-1))) return false;
  return /^(?:\p{Ll}+(?:[ ,.]|$)|\p{Lo})/u.test(next) || OPEN_END.test(text.slice(-6));
}
