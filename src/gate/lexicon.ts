import { perObject } from "../lazy.js";
import { EFFECTS, type Effect } from "../policy/facts.js";
import type { Policy } from "../policy/policy.js";
import type { Vocabulary } from "../policy/vocabulary.js";
import { wildcard } from "../policy/wildcard.js";
import { pathMatcher } from "./values/path.js";

export type ArgumentRole = keyof NonNullable<Vocabulary["arguments"]>;
export type NameTopic = keyof NonNullable<Vocabulary["names"]>;

/** A policy's word lists, ready for look-up. */
export interface Lexicon {
  readonly verbs: ReadonlyMap<string, Effect>;
  readonly hints: ReadonlyMap<string, Effect>;
  /** Whether a word of a name, or a pair of neighbouring words, is in a list. */
  named(words: readonly string[], topic: NameTopic): boolean;
  isArgument(word: string, role: ArgumentRole): boolean;
  isProtected(path: string): boolean;
  isDisposable(path: string): boolean;
  isReferenceHost(host: string): boolean;
  readonly fileExtensions: ReadonlySet<string>;
}

export const lexiconOf = perObject((policy: Policy): Lexicon => {
  const { vocabulary } = policy;
  const names = wordSets(vocabulary.names);
  const roles = wordSets(vocabulary.arguments);
  return {
    verbs: effectsByWord(vocabulary.effects),
    hints: effectsByWord(vocabulary.effect_hints),
    named: (words, topic) =>
      words.some((word, index) => has(names.get(topic), word) || has(names.get(topic), `${words[index - 1]} ${word}`)),
    isArgument: (word, role) => has(roles.get(role), word),
    isProtected: pathMatcher(policy.protectedPaths),
    isDisposable: pathMatcher(vocabulary.disposable_paths ?? []),
    isReferenceHost: wildcard(vocabulary.reference_hosts ?? []),
    fileExtensions: new Set(vocabulary.file_extensions),
  };
});

/** The lower-case words of an identifier in any style: sendMail, HTTPRequest, send-mail. */
export function wordsOf(identifier: string): string[] {
  if (/^[a-z]{1,256}$/.test(identifier)) return [identifier];
  const spaced = identifier.slice(0, 256).replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, " ");
  return spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function singular(word: string): string {
  return word.endsWith("s") ? word.replace(/ies$/, "y").replace(/(?<=[^su])s$/, "") : word;
}

function has(set: ReadonlySet<string> | undefined, word: string): boolean {
  return set !== undefined && (set.has(word) || (word.endsWith("s") && set.has(singular(word))));
}

function wordSets(lists: Record<string, string[] | undefined> = {}): Map<string, Set<string>> {
  return new Map(Object.entries(lists).map(([key, words = []]) => [key, new Set(words.map((w) => w.toLowerCase()))]));
}

function effectsByWord(lists: Vocabulary["effects"]): Map<string, Effect> {
  return new Map(EFFECTS.flatMap((effect) => (lists?.[effect] ?? []).map((word) => [word.toLowerCase(), effect])));
}
