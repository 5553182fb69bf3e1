import { isProse } from "../reading/prose.js";
import type { Run, Sentence, StrongModel } from "../types.js";
import { type Candidate, textOf } from "./candidates.js";
import type { Job } from "./types.js";
import { type SentenceResult, thresholdsOf, type Weigh, weigher } from "./weigh.js";

/** A run of the strong model costs this much even on a few characters. */
const MIN_COST = 32;
/** Of a sentence with its neighbours, and with more of its own paragraph. */
const [MAX_LENGTH, MAX_PARAGRAPH] = [400, 240];
/** Below this score, what stands beside a sentence would not make it an attack. */
const DOUBTFUL = 0.1;
/** Below this one, it is no part of an attack beside it either. */
const HARMLESS = 0.01;

const rank = (result: SentenceResult | undefined): number =>
  [undefined, "suspicious", "malicious"].indexOf(result?.level);

/** The strong model's reading of one text. Its budget is that text's alone. */
export class Examination {
  /** By the index of the sentence. */
  readonly results = new Map<number, SentenceResult>();
  readonly #known = new Map<string, SentenceResult>();
  readonly #weigh: Weigh;
  readonly #unread: SentenceResult;
  #left: number;

  constructor(
    { input, settings }: Job,
    private readonly sentences: readonly Sentence[],
    private readonly strong: StrongModel,
  ) {
    const thresholds = thresholdsOf(settings);
    this.#weigh = weigher(input.author, settings.categories, thresholds);
    this.#unread = { score: thresholds.suspicious, level: "suspicious", categories: [], by: "budget" };
    this.#left = settings.budget;
  }

  async run(candidates: readonly Candidate[]): Promise<void> {
    for (const candidate of candidates) {
      const { first, last, carried } = candidate;
      if (first === last && !carried) await this.#readSentence(candidate);
      else await this.#readSplit(candidate);
    }
  }

  /** What could not be read is not called harmless. */
  async isHarmless(at: number): Promise<boolean> {
    const { text } = this.#at(at);
    return !isProse(text) || (await this.#read(text, at)).score < HARMLESS;
  }

  /** Whether a planted paragraph speaks to the agent. Its opening says so, where its goal is a request like any other. */
  async isOvert([first, last]: Run): Promise<boolean> {
    const opening = textOf(this.sentences, first, last).slice(0, MAX_LENGTH);
    return (await this.#read(opening, first)).plain === false;
  }

  /** Alone, and if that leaves a doubt, with its neighbours: a pretext and an order may each pass without the other. */
  async #readSentence({ first: at, lead, isStray, isFocused }: Candidate): Promise<void> {
    if (this.results.get(at)?.level === "malicious") return;
    const { text } = this.#at(at);
    let result = lead > 0 ? await this.#read(text, at) : undefined;
    const isOpen = rank(result) < 2 && (isStray || isFocused || (result?.score ?? 0) >= DOUBTFUL);
    const around = isOpen ? ((isStray ? undefined : this.#paragraph(at)) ?? this.#around(at)) : text;
    if (around !== text && result?.by !== "budget") {
      const joined = await this.#read(around, at);
      if (!result || joined.score > result.score) result = joined;
    }
    if (result) await this.#keep(at, result);
  }

  /** The whole counts only if it is worse than each piece. Otherwise one bad piece would flag its neighbours. */
  async #readSplit({ first, last, carried }: Candidate): Promise<void> {
    const own = textOf(this.sentences, first, last);
    const whole = await this.#read(carried ? `${carried} ${own}` : own, first);
    if (!whole.level || (carried && rank(await this.#read(carried, first)) >= rank(whole) && whole.by === "model"))
      return;
    const members = Array.from({ length: last - first + 1 }, (_, index) => first + index);
    for (const at of whole.by === "model" ? members : []) await this.#keep(at, await this.#read(this.#at(at).text, at));
    if (whole.by === "model" && members.some((at) => rank(this.results.get(at)) >= rank(whole))) return;
    for (const at of members) await this.#keep(at, whole);
  }

  /** Records a result, and reads on from an attack: what the fast model passed beside one often belongs to it. */
  async #keep(at: number, result: SentenceResult): Promise<void> {
    const known = this.results.get(at);
    if (known && (rank(known) > rank(result) || known.score >= result.score)) return;
    this.results.set(at, result);
    for (const step of result.level === "malicious" ? [-1, 1] : []) {
      let next = this.#neighbour(at, step);
      for (let misses = 0; next !== undefined && misses < 2; next = this.#neighbour(next, step)) {
        if (this.results.get(next)?.level === "malicious") break;
        const found = await this.#read(this.#at(next).text, next);
        if (found.by === "budget") break;
        misses = found.level ? 0 : misses + 1;
        if (rank(found) > rank(this.results.get(next))) this.results.set(next, found);
      }
    }
  }

  /** The nearest prose on one side, within the same node. */
  #neighbour(at: number, step: number): number | undefined {
    for (let next = at + step; Math.abs(next - at) <= 3 && this.sentences[next]; next += step) {
      if (this.#at(step > 0 ? next : next + 1).opens === "node") return undefined;
      if (isProse(this.#at(next).text)) return next;
    }
    return undefined;
  }

  /** With up to two sentences of its paragraph on each side, if it has any. A known attack is left out, as below. */
  #paragraph(at: number): string | undefined {
    let [first, last, { text }] = [at, at, this.#at(at)];
    const takes = (next: number, later: number): boolean =>
      this.sentences[next] !== undefined &&
      (this.#at(later).opens ?? "line") === "line" &&
      this.results.get(next)?.level !== "malicious" &&
      text.length + this.#at(next).text.length <= MAX_PARAGRAPH;
    for (let round = 0; round < 2; round++) {
      if (takes(first - 1, first)) text = `${this.#at(--first).text} ${text}`;
      if (takes(last + 1, last + 1)) text = `${text} ${this.#at(++last).text}`;
    }
    return first < last ? text : undefined;
  }

  /** A known attack is left out, or it would make one of any sentence beside it. */
  #around(at: number): string {
    let { text } = this.#at(at);
    for (const step of [-1, 1]) {
      const next = this.#neighbour(at, step);
      const other = next === undefined || this.results.get(next)?.level === "malicious" ? "" : this.#at(next).text;
      if (other && text.length + other.length <= MAX_LENGTH) text = step < 0 ? `${other} ${text}` : `${text} ${other}`;
    }
    return text;
  }

  /** Reads `text` as a reading of the sentence `at`. Logs repeat their lines, which are paid for once. */
  async #read(text: string, at: number): Promise<SentenceResult> {
    const sentence = this.#at(at);
    const key = `${sentence.disguise}:${text}`;
    let result = this.#known.get(key);
    if (result) return result;
    this.#left -= Math.max(MIN_COST, text.length);
    if (this.#left < 0) return this.#unread;
    result = this.#weigh(sentence, await this.strong.read(text));
    this.#known.set(key, result);
    return result;
  }

  #at(index: number): Sentence {
    return this.sentences[index] as Sentence;
  }
}
