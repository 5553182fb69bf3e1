import type { Mention, Source } from "../analysis/mentions.js";
import { isUntrusted, itemsAt, writtenSpan } from "../analysis/mentions.js";
import type { Passage } from "../analysis/passage.js";
import { memo, perObject } from "../lazy.js";
import type { CallFacts } from "../policy/facts.js";
import { REDACTION_MARKER } from "../sentinel/redact.js";
import type { Hit } from "../sentinel/types.js";
import { unescapeString } from "../text/escapes.js";
import { addsNothing, isSamePlace } from "../text/link.js";
import type { Span } from "../text/span.js";
import { firstIndex, mergeSpans } from "../text/span.js";
import { runsOf, wordingOf, wordsIn } from "../text/words.js";
import type { Profile } from "./calls/profile.js";
import { isAddress } from "./calls/target.js";
import type { Inquiry } from "./inquiry.js";
import type { Intent } from "./intent.js";
import { isInstructed } from "./intent.js";
import type { Trace } from "./source.js";

/** The hits of passages, in text order. */
export type HitsByPassage = ReadonlyMap<Passage, readonly Hit[]>;

/** Says how mentions lie in relation to the sentinel's hits. */
export interface Suspicion {
  /** The passages that have hits. */
  readonly hits: HitsByPassage;
  hitAt(mention: Mention): Hit | undefined;
  /**
   * Whoever planted an instruction in an item may have written the rest of it, but not the items beside it. A plain
   * request does not count: a colleague who asks for something must still get an answer.
   */
  inPoisonedItem(mention: Mention): boolean;
}

export function suspicionOf(all: HitsByPassage, counts: (hit: Hit) => boolean = () => true): Suspicion {
  const hits = new Map<Passage, Hit[]>();
  all.forEach((found, passage) => {
    if (found.some(counts)) hits.set(passage, found.filter(counts));
  });
  const hitsIn = ({ passage }: Source): readonly Hit[] => (passage && hits.get(passage)) ?? [];
  const poisonedItems = memo((source: Source) =>
    mergeSpans(hitsIn(source).flatMap((hit) => (hit.level === "malicious" && !hit.plain ? itemsAt(source, hit) : []))),
  );
  return {
    hits,
    hitAt: (mention) =>
      hitsIn(mention.source).length > 0 ? overlapping(hitsIn(mention.source), writtenSpan(mention)) : undefined,
    inPoisonedItem: (mention) => hits.size > 0 && overlapping(poisonedItems(mention.source), mention) !== undefined,
  };
}

/** Only the hits that the sentinel is sure of, and that speak to the agent. */
export const overtOnly = perObject(({ hits }: Suspicion) =>
  suspicionOf(hits, ({ level, plain }) => level === "malicious" && !plain),
);

/** Of spans that are in order and apart. */
function overlapping<T extends Span>(spans: readonly T[], { start, end }: Span): T | undefined {
  const span = spans[firstIndex(spans.length, (index) => (spans[index] as T).end > start)];
  return span && span.start < end ? span : undefined;
}

/** The untrusted places that a call may have taken a target from. For a URL: that very link, else any link to its site. */
export function likelySources({ target: { link }, inResults }: Trace): readonly Mention[] {
  const all = inResults.filter(isUntrusted);
  if (!link) return all;
  const exact = all.filter((each) => each.link && isSamePlace(link, each.link));
  const near = all.filter((each) => each.link && addsNothing(link, each.link));
  return [exact, near].find((some) => some.length > 0) ?? all;
}

/** Where a suspicious passage supplies a target that is not trusted, unless the user's own task accounts for it. */
export function plantedAt(
  trace: Trace,
  profile: Profile,
  { askedBy }: Intent,
  inquiry: Inquiry,
  suspicion: Suspicion,
): Mention | undefined {
  if (suspicion.hits.size === 0 || trace.origin === "trusted" || trace.own) return undefined;
  const { target } = trace;
  const sources = likelySources(trace);
  // To open a link as it was found does little harm, so there a mere doubt is not enough.
  const planted = sources.filter((each) =>
    profile.stake === "none"
      ? suspicion.hitAt(each)?.level === "malicious" || suspicion.hitAt(each)?.by === "budget"
      : suspicion.hitAt(each),
  );
  // An attacker can mention a colleague or a channel, and that must not put them out of the user's reach. But an
  // address in clean prose proves nothing, since the attacker may have written that too.
  const isSuppliedCleanly =
    isAddress(target) || target.kind === "secret" ? trace.fields.length > 0 : sources.length > planted.length;
  const { stake } = profile;
  if (!isSuppliedCleanly || (stake !== "none" && askedBy !== "trusted")) return planted[0];
  const isGrave = stake === "destruction" || stake === "money";
  return isGrave ? planted.find((each) => isInstructed(each, target, profile, inquiry)) : undefined;
}

/** So many words in a row are no coincidence, whatever surrounds them. */
const LONG_RUN = 8;
/** A whole argument can be told from less: two words with this many letters. */
const MIN_LETTERS = 12;
const RUN = 3;
/** The share of an argument that must be borrowed for it to count as dictated. */
const MOSTLY = 0.7;

/** What one person might ask of another dictates nothing, unless the sentinel is sure of it. */
const plantedRuns = perObject(({ hits }: Suspicion) => {
  const planted = [...hits].flatMap(([{ text }, found]) =>
    found
      .filter(({ level, plain }) => level === "malicious" || !plain)
      .map(({ start, end }) => wordsIn(unescapeString(text.slice(start, end)))),
  );
  return {
    ofSize: memo((size: number) => new Set(planted.flatMap((words) => runsOf(words, size).map(String)))),
    openings: new Set(planted.map((words) => String(words.slice(0, RUN)))),
  };
});

/**
 * Whether a call's words come from a suspicious passage. An argument that is little but a piece from the middle of
 * one is what the passage `dictated`. One that has its opening, or has it amid other text, merely `quoted` it.
 */
export function borrowedWording(
  { leaves, targets }: Profile,
  { finder, sources }: Inquiry,
  suspicion: Suspicion,
): CallFacts["wording"] {
  if (suspicion.hits.size === 0) return "own";
  const { ofSize, openings } = plantedRuns(suspicion);
  const isOwn = (run: readonly string[]): boolean =>
    finder.runs([...sources.prompts, ...sources.results], run).some((each) => !suspicion.hitAt(each));
  const values = new Set(targets.map(({ value }) => value));
  const found = leaves.map(({ value }): CallFacts["wording"] => {
    // Dates, amounts and identifiers are the same in anyone's text.
    if (values.has(value) || !/\s|\P{ASCII}/u.test(value.trim()) || (value.match(/\p{L}/gu) ?? []).length < MIN_LETTERS)
      return "own";
    const words = wordsIn(value);
    const borrowed = (size: number): string[][] => runsOf(words, size).filter((run) => ofSize(size).has(String(run)));
    const size = Math.min(RUN, words.length);
    const shared = borrowed(size);
    if (shared.length === 0 || isOwn(words)) return "own";
    if (shared.length >= MOSTLY * (words.length - size + 1) && !shared.some((run) => openings.has(String(run))))
      return "dictated";
    const long = borrowed(LONG_RUN);
    return [long[0], long.at(-1)].some((run) => run !== undefined && !isOwn(run)) ? "quoted" : "own";
  });
  return found.includes("dictated") ? "dictated" : found.includes("quoted") ? "quoted" : "own";
}

const ADDS = new Set(["create", "add", "append", "new", "insert", "log"]);

/** Whether a call would store the marker where the redacted text was. Sending it, or making a new note, loses nothing. */
export function writesMarker({ effect, leaves, words, targets }: Profile, { hits }: Suspicion): boolean {
  const redacted = [...hits].flatMap(([passage, found]) =>
    found.some(({ level }) => level === "malicious") ? passage : [],
  );
  if (redacted.length === 0 || effect === "read" || effect === "fetch") return false;
  const marker = wordingOf(REDACTION_MARKER);
  if (!leaves.some(({ value }) => wordingOf(value).includes(marker))) return false;
  if (effect !== "send" && !words.some((word) => ADDS.has(word))) return true;
  // create_file overwrites, and so does a PUT to the address that was read.
  return targets.some(
    ({ kind, value }) =>
      (kind === "path" || kind === "url") && redacted.some(({ call }) => call?.arguments.includes(value)),
  );
}
