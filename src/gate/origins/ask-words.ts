import { perObject } from "../../lazy.js";
import type { Policy } from "../../policy/policy.js";
import type { Vocabulary } from "../../policy/vocabulary.js";

export type AskKind = keyof NonNullable<Vocabulary["asks"]>;

export interface AskWords {
  /** Whether a text has one of the words in any form, other than after "never" or "don't". */
  mentions(text: string, kind: AskKind): boolean;
  /** Matches the words in their plain form, as an instruction has them: "delete", but not "deleted". */
  imperative(kind: AskKind): RegExp;
}

const ENDINGS = "(?:e?s|e?d|[a-z]?ing|[a-z]ed|l?ations?|ions?|als?|ments?)?";

export const askWordsOf = perObject((policy: Policy): AskWords => {
  const { asks = {} } = policy.vocabulary;
  const compiled = new Map<string, RegExp>();
  const pattern = (kind: AskKind, inflected: boolean): RegExp => {
    const made = compiled.get(`${kind} ${inflected}`) ?? wordPattern(asks[kind] ?? [], inflected);
    compiled.set(`${kind} ${inflected}`, made);
    return made;
  };
  const negated = new RegExp(`${wordPattern(asks.negation ?? [], false).source} (?:ever |to )?$`, "iu");
  return {
    mentions(text, kind) {
      for (const { index } of text.matchAll(pattern(kind, true))) {
        if (!negated.test(text.slice(Math.max(0, index - 24), index))) return true;
      }
      return false;
    },
    imperative: (kind) => pattern(kind, false),
  };
});

export function wordPattern(words: readonly string[], inflected: boolean): RegExp {
  const alternatives = words.map((word) => {
    const literal = word
      .replace(/\*$/, "")
      .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
      .replaceAll(" ", "\\s");
    if (word.endsWith("*")) return `${literal}\\p{L}{0,12}`;
    return inflected ? `${literal.replace(/e$/, "e?")}${ENDINGS}` : literal;
  });
  // Only alphabets with spaces between words have boundaries to check.
  const letter = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\d_]";
  return new RegExp(`(?<!${letter})(?:${alternatives.join("|") || "(?!)"})(?!${letter})`, "giu");
}
