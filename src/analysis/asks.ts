import { perObject } from "../lazy.js";
import type { Policy } from "../policy/policy.js";
import type { Vocabulary } from "../policy/vocabulary.js";
import { detached, TextCache } from "../text/cache.js";
import { sentencesIn, wordsIn } from "../text/words.js";

export type AskKind = keyof NonNullable<Vocabulary["asks"]>;

interface Phrase {
  readonly words: readonly string[];
  readonly kind: AskKind;
  readonly language: number;
  /** Its last word may have any ending. */
  readonly open: boolean;
  /** It counts only where it opens a clause, and is no question or ban: "do the rest", but not "do I". */
  readonly opening: boolean;
  /** The other forms of its last word. */
  readonly forms: ReadonlySet<string>;
}

/** The words of all languages, so that a sentence is gone through once. A language goes by its number. */
interface Languages {
  readonly count: number;
  readonly common: ReadonlyMap<string, readonly number[]>;
  /** By their first two letters, which no ending changes. */
  readonly phrases: ReadonlyMap<string, readonly Phrase[]>;
}

/** One place where a text asks for something. */
export interface Asking {
  readonly kind: AskKind;
  /** The sentence's words, and which of them ask. */
  readonly words: readonly string[];
  readonly start: number;
  readonly end: number;
  /** It has the form of an order: "delete", but not "deleted". */
  readonly plain: boolean;
}

const CACHE = new TextCache<readonly Asking[]>(8 * 1024 * 1024);

/** An English word with each of its usual endings. Some of them are no words, and match nothing. */
export function formsOf(base: string): string[] {
  const stem = base.replace(/e$/, "");
  const doubled = base + base.slice(-1);
  const endings = ["es", "ed", "ing", "ation", "ations", "ion", "ions", "al", "als"];
  return [
    base,
    `${base}s`,
    `${base}ment`,
    `${base}ments`,
    `${doubled}ed`,
    `${doubled}ing`,
    `${doubled}ation`,
    ...endings.map((ending) => stem + ending),
  ];
}

/** The first is English, which a sentence has unless it shows more signs of another. A policy's own `asks` count in all. */
const languagesOf = perObject(({ vocabulary }: Policy): Languages => {
  const all = Object.values(vocabulary.languages ?? {});
  const [common, phrases] = [new Map<string, number[]>(), new Map<string, Phrase[]>()];
  for (const [language, own] of all.entries()) {
    for (const word of new Set(own.common)) common.set(word, [...(common.get(word) ?? []), language]);
    for (const [kind, list = []] of [...Object.entries(own.asks ?? {}), ...Object.entries(vocabulary.asks ?? {})]) {
      for (const text of list) {
        const words = wordsIn(text);
        const key = words[0]?.slice(0, 2) ?? "";
        const [open, opening] = [text.endsWith("*"), text.startsWith("^")];
        const forms = new Set(language === 0 ? formsOf(words.at(-1) ?? "") : []);
        phrases.set(key, [
          ...(phrases.get(key) ?? []),
          { words, kind: kind as AskKind, language, open, opening, forms },
        ]);
      }
    }
  }
  return { count: all.length, common, phrases };
});

export function opensClause(words: readonly string[], at: number): boolean {
  return /^(?:|and|then|please|also|you|just|so|or)$/.test(words[at - 1] ?? "");
}

/** In the language of which the words show the most signs. */
function asksOf(words: readonly string[], { count, common, phrases }: Languages): Asking[] {
  const signs = new Array<number>(count).fill(0);
  const found = signs.map((): Asking[] => []);
  words.forEach((first, start) => {
    for (const language of common.get(first) ?? []) (signs[language] as number)++;
    for (const { words: wanted, kind, language, open, opening, forms } of phrases.get(first.slice(0, 2)) ?? []) {
      const end = start + wanted.length;
      if (wanted.length > 1 && first !== wanted[0]) continue;
      const last = words[end - 1] ?? "";
      const base = wanted[wanted.length - 1] ?? "";
      const plain = open ? last.startsWith(base) : last === base;
      if (!plain && (opening || !forms.has(last))) continue;
      if (opening && (!opensClause(words, start) || /^(?:i|you|we|they|not)$/.test(words[end] ?? ""))) continue;
      if (!wanted.every((word, at) => at === wanted.length - 1 || word === words[start + at])) continue;
      const asks = found[language] as Asking[];
      if (asks.at(-1)?.start !== start) (signs[language] as number)++;
      asks.push({ kind, words, start, end, plain });
    }
  });
  return found[signs.indexOf(Math.max(...signs))] ?? [];
}

/**
 * What a text asks for, by whole words. Each sentence is read in one language, so "ich bin" asks to bin nothing.
 * A word after "never" or "don't" does not count.
 */
export function asksIn(text: string, policy: Policy): Asking[] {
  const languages = languagesOf(policy);
  return sentencesIn(text.replace(/[:;] /g, "\n")).flatMap((sentence) => {
    const words = wordsIn(sentence);
    const asks = asksOf(words, languages);
    const negated = new Set(
      asks.flatMap(({ kind, end }) =>
        kind !== "negation" ? [] : /^(?:ever|to)$/.test(words[end] ?? "") ? end + 1 : end,
      ),
    );
    return asks.filter(({ start }) => !negated.has(start));
  });
}

/** The same for a trusted message, which each request brings again. */
export function asksInPrompt(text: string, policy: Policy): readonly Asking[] {
  const known = CACHE.get(text, policy);
  if (known) return known;
  const own = detached(text);
  return CACHE.set(own, policy, asksIn(own, policy), 24 * text.length);
}
