import { perObject } from "../lazy.js";
import { type Client, PASTE_KINDS, type PasteKind, type PasteRule, phrasePattern } from "../policy/clients.js";
import type { Policy } from "../policy/policy.js";
import type { Conversation, TextPart } from "../protocols/conversation.js";
import { TextCache } from "../text/cache.js";
import type { Span } from "../text/span.js";
import { contentStart, firstMatch, lastMatch } from "./delimited.js";
import type { Role } from "./templates.js";

/** A stretch of one text part that its client pasted there. */
export interface Paste extends Span {
  readonly kind: PasteKind;
}

interface Matcher {
  readonly client: Client;
  readonly rule: PasteRule;
  readonly open: RegExp;
  readonly from?: RegExp;
  readonly close?: RegExp;
}

interface Match {
  readonly matcher: Matcher;
  /** With the client's own words around it, as notes. */
  readonly pastes: readonly Paste[];
}

/** Of the openers that `unless` rules out. Past them, one counts in any case. */
const MAX_SKIPPED = 16;

const MATCHES = new TextCache<readonly Match[]>(8 * 1024 * 1024);

const matchersOf = perObject(({ clients }: Policy): Record<Role, readonly Matcher[]> => {
  const pattern = (...written: string[]): RegExp => new RegExp(phrasePattern(written), isTag(written) ? "gim" : "gm");
  const all = clients.flatMap((client) =>
    (client.pastes ?? []).map((rule): Matcher => {
      const [from, close] = [rule.from, rule.close].map((each) => (each === undefined ? undefined : pattern(each)));
      return { client, rule, from, close, open: pattern(...rule.open) };
    }),
  );
  const of = (role: Role): Matcher[] => all.filter(({ rule }) => (rule.in ?? ["user"]).includes(role));
  return { system: of("system"), user: of("user"), assistant: of("assistant") };
});

/**
 * What the policy's clients pasted into each part of one message. They may overlap. `inSystem` tells whether a system
 * prompt holds a text, and `met` hears of each client that is recognised.
 */
export function findPastes(
  parts: readonly TextPart[],
  role: Role,
  policy: Policy,
  inSystem: (text: string) => boolean,
  met: (client: Client) => void,
): Paste[][] {
  const matchers = matchersOf(policy)[role];
  const spreading: PasteKind[] = [];
  return parts.map(({ text }) => {
    const pastes = spreading.map((kind): Paste => ({ kind, start: 0, end: text.length }));
    const matches =
      MATCHES.get(text, matchers) ??
      MATCHES.set(
        text,
        matchers,
        matchers.flatMap((each) => match(text, each) ?? []),
        0,
      );
    for (const {
      matcher: { client, rule },
      pastes: found,
    } of matches) {
      if (rule.when !== undefined && !inSystem(rule.when)) continue;
      met(client);
      pastes.push(...found);
      if (rule.until === "message" && found[0]?.end === text.length) spreading.push(rule.kind);
    }
    return pastes;
  });
}

function isTag(phrases: readonly string[]): boolean {
  return phrases.every((each) => each.startsWith("<"));
}

/** From the first opener to the last closer, since pasted text can hold either. */
function match(text: string, matcher: Matcher): Match | undefined {
  const {
    rule: { kind, unless = [] },
    open,
    from,
    close,
  } = matcher;
  // A prompt may explain a tag: "results may hold <system-reminder> tags".
  const content = close && isTag(matcher.rule.open) ? contentStart(text, open, close, 0) : 0;
  if (content === undefined) return undefined;
  let opener = firstMatch(open, text, 0);
  while (opener && opener.end < content) opener = firstMatch(open, text, opener.end);
  const isExempt = ({ start, end }: Span): boolean => unless.some((each) => text.slice(start, end).includes(each));
  for (let skipped = 0; opener && skipped < MAX_SKIPPED && isExempt(opener); skipped++)
    opener = firstMatch(open, text, opener.end);
  const start = (opener && from ? firstMatch(from, text, opener.end) : opener)?.end;
  if (!opener || start === undefined) return undefined;
  const closer = close && lastMatch(close, text, start);
  // A block that opens after the last closer was cut off.
  const last = closer && !firstMatch(open, text, closer.end) ? closer : { start: text.length, end: text.length };
  const whole = { start: opener.start, end: last.end };
  const isBare = !close && matcher.rule.until !== "message" && text.slice(start).trim() === "";
  return {
    matcher,
    pastes: [{ ...whole, kind: "note" }, isBare ? { ...whole, kind } : { start, end: last.start, kind }],
  };
}

/** Cuts a text into stretches of one kind each, in order. A stretch that nothing covers has none. */
export function stretchesOf(text: string, pastes: readonly Paste[]): (Span & { kind?: PasteKind })[] {
  const cuts = [...new Set([0, text.length, ...pastes.flatMap(({ start, end }) => [start, end])])].sort(
    (a, b) => a - b,
  );
  const stretches: { start: number; end: number; kind?: PasteKind }[] = [];
  for (const [index, start] of cuts.slice(0, -1).entries()) {
    const end = cuts[index + 1] as number;
    const kind = PASTE_KINDS.findLast((each) =>
      pastes.some((paste) => paste.kind === each && paste.start <= start && paste.end >= end),
    );
    const last = stretches.at(-1);
    if (last && last.kind === kind) last.end = end;
    else stretches.push({ start, end, kind });
  }
  return stretches;
}

export function systemHas({ turns }: Conversation, text: string): boolean {
  return turns.some(({ role, parts }) => role === "system" && parts.some((part) => part.text.includes(text)));
}
