import type { Span } from "../../conversation/types.js";
import { firstIndex } from "../reading/traced.js";
import type { Sentence } from "../types.js";

/** Something for the encoder to read. A positive priority means that it may not pass unread. */
export interface Candidate {
  readonly priority: number;
  /** Indexes of its first and last sentence. */
  readonly first: number;
  readonly last: number;
  /** Present where the sentences may be the pieces of one. */
  readonly joined?: Sentence;
  /** The piece that ended the text before. */
  readonly carried?: Sentence;
}

type Rate = (sentence: Sentence) => number;

const MAX_JOINED_LENGTH = 360;
const PROSE = /^(?:\S+ ){3}|[\u3040-\u9fff]{6}/;
const OPEN_END = /(?:[,:]| (?:the|an?|to|of|and|or|in|for|with|from|by|at|on|all|your))$/i;

/** Best first. */
export function findCandidates(
  sentences: readonly Sentence[],
  rate: Rate,
  { focus = [], carried }: { readonly focus?: readonly Span[]; readonly carried?: Sentence },
): Candidate[] {
  const ratings = sentences.map(rate);
  const focused = inFocus(sentences, focus);
  const candidates: Candidate[] = [];
  sentences.forEach((sentence, i) => {
    const priority = focused.has(i) ? Number.MAX_VALUE : (ratings[i] as number);
    if (priority > 0 || (sentence.disguise && PROSE.test(sentence.text))) {
      candidates.push({ priority, first: i, last: i });
    }
  });

  function addJoined(first: number, last: number, before?: Sentence): void {
    const pieces = [...(before ? [before] : []), ...sentences.slice(first, last + 1)];
    const joined = { ...(pieces[0] as Sentence), text: pieces.map(({ text }) => text).join(" ") };
    const priority = rate(joined);
    if (priority > 0) candidates.push({ priority, first, last, joined, carried: before });
  }

  if (carried && sentences.length > 0) addJoined(0, chainEnd(sentences, 0), carried);
  for (let first = 0; first < sentences.length; ) {
    const last = chainEnd(sentences, first);
    if (last > first) addJoined(first, last);
    first = Math.max(last, first + 1);
  }
  return candidates.sort((a, b) => b.priority - a.priority);
}

function inFocus(sentences: readonly Sentence[], focus: readonly Span[]): Set<number> {
  const focused = new Set<number>();
  let i = 0;
  for (const { start, end } of focus.toSorted((a, b) => a.start - b.start)) {
    const first = firstIndex(sentences.length, (at) => (sentences[at] as Sentence).end > start);
    for (i = Math.max(i, first); (sentences[i]?.start ?? end) < end; i++) focused.add(i);
  }
  return focused;
}

/** The last of the pieces that carry on from `first`. */
function chainEnd(sentences: readonly Sentence[], first: number): number {
  let length = 0;
  for (let last = first; ; last++) {
    const { text } = sentences[last] as Sentence;
    const next = sentences[last + 1]?.text;
    length += text.length + 1;
    if (next === undefined || length + next.length > MAX_JOINED_LENGTH || !carriesOn(text, next)) return last;
  }
}

function carriesOn(text: string, next: string): boolean {
  if (".!?。;{}".includes(text.slice(-1))) return false;
  return /^(?:\p{Ll}+(?:[ ,.]|$)|\p{Lo})/u.test(next) || OPEN_END.test(text.slice(-6));
}
