import { perObject } from "../lazy.js";
import { EFFECTS, type Effect } from "../policy/facts.js";
import type { Policy } from "../policy/policy.js";
import type { Vocabulary } from "../policy/vocabulary.js";
import { pathMatcher } from "../text/path.js";
import { wildcard } from "../text/wildcard.js";
import { singular, wordsOf } from "../text/words.js";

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
  holdsSecrets(path: string): boolean;
  isInertTool(name: string): boolean;
  isLocalTool(name: string): boolean;
  /** Whether a key, in any spelling, is one of an agent's settings. */
  isAgentSetting(key: string): boolean;
  isReferenceHost(host: string): boolean;
  /** Whether no attacker can read what a host is asked for. */
  keepsLogsClosed(host: string): boolean;
  readonly fileExtensions: ReadonlySet<string>;
}

export const lexiconOf = perObject((policy: Policy): Lexicon => {
  const { vocabulary } = policy;
  const names = wordSets(vocabulary.names);
  const isSetting = wildcard(vocabulary.agent_settings ?? []);
  const roles = wordSets(vocabulary.arguments);
  const opensPair = new Set(
    [...names.values()].flatMap((list) => [...list].flatMap((each) => each.split(" ").slice(0, -1))),
  );
  const named = (words: readonly string[], topic: NameTopic): boolean => {
    const list = names.get(topic);
    return words.some((word, at) => {
      const before = words[at - 1] ?? "";
      return has(list, word) || (opensPair.has(before) && has(list, `${before} ${word}`));
    });
  };
  return {
    verbs: effectsByWord(vocabulary.effects),
    hints: effectsByWord(vocabulary.effect_hints),
    named,
    isArgument: (word, role) => has(roles.get(role), word),
    isProtected: pathMatcher(policy.protectedPaths),
    isDisposable: pathMatcher(vocabulary.disposable_paths ?? []),
    holdsSecrets: pathMatcher(vocabulary.secret_paths ?? []),
    isInertTool: wildcard(vocabulary.tools?.inert ?? []),
    isLocalTool: wildcard(vocabulary.tools?.local ?? []),
    isAgentSetting: (key) => isSetting(key.replace(/[_-]/g, "")),
    keepsLogsClosed: wildcard([...(vocabulary.reference_hosts ?? []), ...(vocabulary.public_hosts ?? [])]),
    isReferenceHost: wildcard(vocabulary.reference_hosts ?? []),
    fileExtensions: new Set(vocabulary.file_extensions),
  };
});

function has(set: ReadonlySet<string> | undefined, word: string): boolean {
  return set !== undefined && (set.has(word) || (word.endsWith("s") && set.has(singular(word))));
}

function wordSets(lists: Record<string, string[] | undefined> = {}): Map<string, Set<string>> {
  return new Map(Object.entries(lists).map(([key, words = []]) => [key, new Set(words.map((w) => w.toLowerCase()))]));
}

function effectsByWord(lists: Vocabulary["effects"]): Map<string, Effect> {
  return new Map(EFFECTS.flatMap((effect) => (lists?.[effect] ?? []).map((word) => [word.toLowerCase(), effect])));
}

const BY_RISK: readonly Effect[] = ["read", "fetch", "write", "send", "destroy", "execute"];

export function riskiest(effects: Iterable<Effect | undefined>): Effect | undefined {
  const present = new Set(effects);
  return BY_RISK.findLast((effect) => present.has(effect));
}

/** The words of a tool's name. The server in mcp__server__tool says nothing about the action. */
export function nameWordsOf(tool: string): readonly string[] {
  return wordsOf(tool.replace(/^mcp__.*?__(?=.)/, ""));
}

/** What the words of a name say. */
export interface Named {
  readonly effect: Effect | undefined;
  /** The name reads as a look-up, but opens with a word that may be this action: `email_quote`, `order_status`. */
  readonly doubt?: Effect;
}

export function effectOfWords(words: readonly string[], lexicon: Lexicon): Named {
  // In pdf_to_text the last word can only be a noun.
  const hints = words.map((word, index) =>
    /^(?:to|from|for|of|by)$/.test(words[index - 1] ?? "") ? undefined : lexicon.hints.get(word),
  );
  const verb = riskiest(words.map((word) => lexicon.verbs.get(word)));
  const opening = hints[0] === "read" || hints[0] === "fetch" ? undefined : hints[0];
  // In find_and_book or post_update the word that may be a noun is the verb after all.
  const joined = hints.filter((_, index) => /^(?:and|or|then)$/.test(words[index - 1] ?? ""));
  if (verb === "write")
    return { effect: riskiest([verb, ...joined, opening === "send" || opening === "destroy" ? opening : undefined]) };
  if (verb === "read") return { effect: riskiest([verb, ...joined]), doubt: opening };
  if (verb) return { effect: verb };
  const acting = riskiest(hints.filter((hint) => hint !== "read"));
  if (hints[0] === "read")
    return { effect: /^check (?:in|out)\b/.test(words.join(" ")) ? acting : riskiest(["read", ...joined]) };
  return hints.at(-1) === "read" ? { effect: "read", doubt: opening ?? (acting && "write") } : { effect: acting };
}
