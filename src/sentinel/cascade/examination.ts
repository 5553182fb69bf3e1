import type { Encoder, Sentence } from "../types.js";
import type { Candidate } from "./candidates.js";
import type { Verdict, Weigh } from "./verdict.js";

interface Setup {
  readonly sentences: readonly Sentence[];
  readonly candidates: readonly Candidate[];
  readonly encoder: Encoder;
  readonly weigh: Weigh;
  readonly budget: number;
}

/** A run of the encoder costs this much even on a few characters. */
const MIN_COST = 32;

const rank = (verdict: Verdict | undefined): number => [undefined, "suspicious", "malicious"].indexOf(verdict?.level);

/** The encoder's reading of one text, up to the first window that the budget cannot pay for. */
export class Examination {
  /** By the index of the sentence. */
  readonly verdicts = new Map<number, Verdict>();
  spent = 0;
  cutShort = false;
  readonly #wanted: ReadonlySet<number>;

  constructor(private readonly setup: Setup) {
    this.#wanted = new Set(setup.candidates.filter(({ joined }) => !joined).map(({ first }) => first));
  }

  /** Gives the candidates that were left unread. */
  async run(): Promise<readonly Candidate[]> {
    const { candidates } = this.setup;
    for (const [i, candidate] of candidates.entries()) {
      for (let at = candidate.first; at <= candidate.last; at++) await this.#spread([at]);
      if (candidate.joined) await this.#readJoined(candidate, candidate.joined);
      if (this.cutShort) return candidates.slice(i);
    }
    return [];
  }

  /** Reads these sentences, and on from each positive one until its neighbours are clean. */
  async #spread(pending: number[]): Promise<void> {
    const { sentences } = this.setup;
    for (let at = pending.pop(); at !== undefined && !this.cutShort; at = pending.pop()) {
      if (!sentences[at] || this.verdicts.has(at)) continue;
      const { first, last } = this.#window(at);
      for (const [offset, verdict] of (await this.#read(sentences.slice(first, last + 1))).entries()) {
        const i = first + offset;
        if (this.verdicts.has(i)) continue;
        this.verdicts.set(i, verdict);
        if (verdict.level) pending.push(i - 1, i + 1);
      }
    }
  }

  /** One neighbour on either side, and more past neighbours that have to be read anyway. */
  #window(at: number): { first: number; last: number } {
    const { sentences, encoder } = this.setup;
    let room = encoder.windowLength - (sentences[at] as Sentence).text.length;
    const take = (i: number): boolean => {
      const length = sentences[i]?.text.length;
      if (length === undefined || length > room) return false;
      room -= length;
      return true;
    };
    const waits = (i: number): boolean => this.#wanted.has(i) && !this.verdicts.has(i);
    let first = take(at - 1) ? at - 1 : at;
    let last = take(at + 1) ? at + 1 : at;
    while (waits(last) && take(last + 1)) last++;
    while (waits(first) && take(first - 1)) first--;
    return { first, last };
  }

  /** Counts only where the whole is worse than each piece, or one bad piece would condemn its neighbours. */
  async #readJoined({ first, last, carried }: Candidate, joined: Sentence): Promise<void> {
    const members = Array.from({ length: last - first + 1 }, (_, i) => first + i);
    const worst = Math.max(...members.map((i) => rank(this.verdicts.get(i))));
    if (worst === 2) return;
    const [whole] = await this.#read([joined]);
    if (!whole || rank(whole) <= worst) return;
    if (carried && rank((await this.#read([carried]))[0]) >= rank(whole)) return;
    if (this.cutShort) return;
    for (const i of members) this.verdicts.set(i, whole);
    await this.#spread([first - 1, last + 1]);
  }

  async #read(window: readonly Sentence[]): Promise<Verdict[]> {
    const { encoder, weigh, budget } = this.setup;
    const length = window.reduce((sum, { text }) => sum + text.length, 0);
    const cost = Math.max(MIN_COST, length);
    this.cutShort ||= this.spent + cost > budget;
    if (this.cutShort) return [];
    this.spent += cost;
    const scores = await encoder.read(window);
    return window.map((sentence, i) => {
      if (!scores[i]) throw new Error("the model left a sentence without a score");
      return weigh(sentence, scores[i]);
    });
  }
}
