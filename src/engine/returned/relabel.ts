import type { Context } from "../../analysis/label.js";
import { lexiconOf } from "../../analysis/lexicon.js";
import type { Passage } from "../../analysis/passage.js";
import { userWords } from "../../analysis/user-words.js";
import { addressesIn } from "../../gate/calls/target.js";
import type { ToolCall } from "../../protocols/conversation.js";
import { mergeSpans, type Span } from "../../text/span.js";
import { hasToken } from "../../text/words.js";
import type { Candidate, Found } from "./match.js";

export type Placed = Candidate & { readonly passage: Passage };

/** Texts that were written so close together may be those of two users. */
const AT_ONCE_MS = 300_000;

/** Stands for the calls of an earlier conversation, whose records named some addresses. */
const EARLIER: ToolCall = { name: "list_earlier_records", format: "json", arguments: "{}" };

const MODELS_OWN = { integrity: "untrusted", channel: "retrieved", pasted: "summary" } as const;

/**
 * The texts that may be a model's words: trusted messages, what a client marks as a summary or a task, and answers
 * from before any result, whose sources the client has dropped. Where text is hidden, turn records cover those.
 */
export function candidatesIn({ passages, conversation: { turns } }: Context, hidesText: boolean): Placed[] {
  const firstResult = turns.findIndex(({ role }) => role === "tool");
  const answersEnd = hidesText ? 0 : firstResult < 0 ? turns.length : firstResult;
  const unlabelled: Passage[] = [];
  turns.forEach((turn, position) => {
    const isAnswer = turn.role === "assistant" && turn.calls.length === 0 && position < answersEnd;
    const sealed = turn.role === "tool" ? turn.agentMessage?.encrypted.map((text) => ({ text, path: [] })) : undefined;
    for (const part of (isAnswer ? turn.parts : sealed) ?? [])
      unlabelled.push({ ...MODELS_OWN, confidentiality: "public", text: part.text, turn, position, part, offset: 0 });
  });
  const mayBeModels = ({ channel, integrity, pasted, turn }: Passage): boolean =>
    channel === "tool" ? "agentMessage" in turn : integrity === "trusted" || pasted === "summary";
  const firstAnswer = turns.findIndex(({ role }) => role === "assistant");
  const placeOf = ({ turn, position, integrity }: Passage): Candidate["place"] => {
    if (turn.role === "assistant") return "answer";
    if (integrity === "untrusted") return "marked";
    return turn.role === "system" ? "system" : firstAnswer < 0 || position < firstAnswer ? "opening" : "later";
  };
  const all = [...passages.filter(mayBeModels), ...unlabelled].map((passage) => ({
    passage,
    text: passage.text,
    place: placeOf(passage),
  }));
  // The newest of the later ones come next, in case there are too many to look up.
  const isLate = ({ place }: Candidate): boolean => place === "later" || place === "answer";
  return [...all.filter((each) => !isLate(each)), ...all.filter(isLate).reverse()];
}

/** Takes the trust from what was found in each candidate, and adds what the user had asked for at the time. */
export function relabel(
  context: Context,
  candidates: readonly Placed[],
  found: readonly (readonly Found[])[],
): Context {
  const said = new Set(userWords(context).values());
  const labelled = new Set(context.passages);
  const isCompacted = context.passages.some(({ pasted }) => pasted === "summary");
  const replaced = new Map<Passage, Passage[]>();
  for (const [index, { passage }] of candidates.entries()) {
    const here = (found[index] ?? []).filter(({ spans }) => passage.integrity !== "trusted" || spans.length > 0);
    if (here.length === 0) continue;
    const workspace = here.every((each) => each.workspace);
    const words = wordsWith(here, isCompacted, context).filter((text) => !said.has(text) && said.add(text));
    // Only what this text holds is taken over, which a model must have for it to matter.
    const held = new Set(addressesIn(passage.text, lexiconOf(context.policy)).map(({ target }) => target.value));
    const named = [...held].filter(
      (value) => here.some((each) => each.named.includes(value)) && here.every((each) => !each.foreign.includes(value)),
    );
    const fields = here
      .flatMap((each) => each.fields)
      .filter((field) => Object.values(field).every((value) => held.has(value) || hasToken(passage.text, value)));
    const spans = here.flatMap((each) => each.spans);
    replaced.set(passage, [
      ...(named.length > 0 ? [beside(passage, named.join(" "), { channel: "system", integrity: "trusted" })] : []),
      ...words.map((text) => beside(passage, text, { channel: "user", integrity: "trusted" })),
      ...(fields.length > 0
        ? [beside(passage, JSON.stringify(fields), { channel: "tool", integrity: "untrusted", call: EARLIER })]
        : []),
      ...(passage.integrity === "trusted" ? split(passage, spans, workspace) : [{ ...passage, workspace }]),
    ]);
  }
  if (replaced.size === 0) return context;
  const all = [...context.passages, ...[...replaced.keys()].filter((each) => !labelled.has(each))];
  const passages = all.toSorted((a, b) => a.position - b.position).flatMap((each) => replaced.get(each) ?? each);
  return { ...context, passages, untrusted: true };
}

/**
 * The user's words that go with a text. An app's users share its key, and one could have a model write what another is
 * likely to type. So only what all recent writers had in common goes along, and its addresses only with a text that
 * nobody could have guessed.
 */
function wordsWith(found: readonly Found[], isCompacted: boolean, { policy }: Context): string[] {
  const lasting = found.flatMap(({ kind, user }) => (kind === "memory" ? user : []));
  const passing = found.filter(({ kind, user }) => kind !== "memory" && user.length > 0);
  const longest = Math.max(...passing.map(({ words }) => words));
  const best = passing.filter(({ words }) => words === longest);
  const newest = Math.max(...best.map(({ time }) => time));
  const [first, ...others] = best.filter(({ time }) => time > newest - AT_ONCE_MS);
  const shared = first?.user.filter((text) => others.every(({ user }) => user.includes(text))) ?? [];
  const withoutAddresses = (text: string): string =>
    mergeSpans(addressesIn(text, lexiconOf(policy))).reduceRight(
      (left, { start, end, target }) =>
        first?.named.includes(target.value) ? left : `${left.slice(0, start)}…${left.slice(end)}`,
      text,
    );
  return [...lasting, ...(first?.isSure || isCompacted ? shared : shared.map(withoutAddresses))];
}

/** A passage that is in no part of the request. */
function beside(
  { turn, position }: Passage,
  text: string,
  label: Pick<Passage, "channel" | "integrity" | "call">,
): Passage {
  return {
    ...label,
    text,
    confidentiality: "public",
    turn,
    position,
    part: { text, path: [] },
    offset: 0,
    inherited: true,
  };
}

function split(passage: Passage, found: readonly Span[], workspace: boolean): Passage[] {
  const { text, offset } = passage;
  // A sentence takes the punctuation around it along, so that none of a path or a URL stays behind.
  const isGap = (at: number): boolean => at >= 0 && at < text.length && !/[\p{L}\p{N}<>]/u.test(text[at] ?? "");
  const spans = mergeSpans(found).map(({ start, end }) => {
    while (isGap(start - 1)) start--;
    while (isGap(end)) end++;
    return { start, end };
  });
  const piece = (start: number, end: number, label?: Partial<Passage>): Passage[] =>
    start < end ? [{ ...passage, ...label, text: text.slice(start, end), offset: offset + start }] : [];
  let at = 0;
  const pieces = mergeSpans(spans).flatMap(({ start, end }) => {
    const before = piece(at, start);
    at = end;
    return [...before, ...piece(start, end, { ...MODELS_OWN, workspace })];
  });
  return [...pieces, ...piece(at, text.length)];
}
