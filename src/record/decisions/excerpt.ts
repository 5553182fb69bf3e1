import type { Context } from "../../analysis/label.js";
import { writtenSpan } from "../../analysis/mentions.js";
import { type Passage, sourceOf } from "../../analysis/passage.js";
import { maliciousHits, type ScreenedText } from "../../analysis/screen.js";
import type { Decision } from "../../gate/decision.js";
import { type Alerts, NO_ALERTS } from "../../gate/examine.js";
import type { ExaminedCall } from "../../gate/facts.js";
import type { Trace } from "../../gate/source.js";
import type { ToolCall } from "../../protocols/conversation.js";
import { inert } from "../../text/escapes.js";
import type { Span } from "../../text/span.js";
import { allowCall, allowSentences } from "./allow-lines.js";
import { MAX_PASSAGE, maskedSlice, windowOn } from "./passages.js";
import { type Masker, maskerFor } from "./secrets.js";
import { MAX_TEXT, stepsOf } from "./steps.js";
import { type Excerpt, FORMAT_VERSION, type PassageExcerpt } from "./types.js";

const MAX_PASSAGES = 3;
const MAX_TRACED = 20;
const MAX_FLAGGED = 5;
const MAX_SOURCE_NAME = 128;

interface DecidedCall {
  readonly id: string;
  readonly examined?: ExaminedCall;
  readonly call: ToolCall;
  readonly decision: Decision;
  readonly context: Context;
  readonly alerts?: Alerts;
}

/** Where each passage names a target. Untrusted ones come first. */
function namingPassages({ examined }: DecidedCall): [Passage, Span[]][] {
  const traced = [...(examined?.targets ?? []), ...(examined?.links ?? [])].slice(0, MAX_TRACED);
  const rank = ({ origin }: Trace): number => ["prose", "unknown", "field", "trusted"].indexOf(origin);
  const spans = new Map<Passage, Span[]>();
  for (const each of traced.toSorted((a, b) => rank(a) - rank(b))) {
    const mention = each.planted ?? each.mention;
    const passage = mention?.source.passage;
    if (passage) spans.set(passage, [...(spans.get(passage) ?? []), writtenSpan(mention)]);
  }
  return [...spans];
}

/** The start of the system prompt, and the user's first message and last ones. */
function requestIn({ passages }: Context, mask: Masker): Excerpt["request"] {
  const [system, user] = (["system", "user"] as const).map((channel) =>
    passages
      .filter((each) => each.channel === channel && each.integrity === "trusted" && /\S/.test(each.text))
      .map(({ turn, text }) => ({ channel, message: turn.index, text })),
  );
  const said = (user ?? []).filter((_, at, all) => at === 0 || at >= all.length - MAX_PASSAGES);
  return [...(system ?? []).slice(0, 1), ...said].map((each) => ({
    ...each,
    text: maskedSlice(each.text, 0, MAX_PASSAGE, mask),
  }));
}

function excerptOf(
  level: Excerpt["level"],
  context: Context | undefined,
  passages: readonly PassageExcerpt[],
  mask: Masker,
): Omit<Excerpt, "flagged" | "allow"> {
  const whole = level === "conversation" && context ? stepsOf(context.conversation, passages, mask) : undefined;
  return {
    version: FORMAT_VERSION,
    level,
    passages,
    request: whole || !context ? undefined : requestIn(context, mask),
    conversation: whole?.steps,
    untrusted: context?.untrusted ?? true,
    truncated: whole?.truncated ?? false,
  };
}

export function callExcerpt(decided: DecidedCall, level: Excerpt["level"]): Excerpt {
  const { id, call, decision, context, alerts = NO_ALERTS } = decided;
  const mask = maskerFor(context, [call]);
  const hits = [...alerts.hits]
    .map(([passage, found]): [Passage, Span[]] => [passage, found.filter(({ by }) => by !== "budget")])
    .filter(([, found]) => found.length > 0);
  const sighted = namingPassages(decided);
  // A call can be steered by a hit without taking a target from it.
  const steering = decision.rule === undefined ? [] : hits.filter(([hit]) => !sighted.some(([each]) => each === hit));
  const passages = [...sighted, ...steering].slice(0, MAX_PASSAGES).map(([passage, spans]) => ({
    source: inert(sourceOf(passage), MAX_SOURCE_NAME),
    channel: passage.channel,
    message: passage.turn.index,
    arguments: passage.call && passage.call.arguments.length <= MAX_PASSAGE ? mask.arguments(passage.call) : undefined,
    ...windowOn(passage.text, spans, mask),
  }));

  const base = excerptOf(level, context, passages, mask);
  const kept = JSON.stringify(base.conversation ?? passages);
  const flagged = hits
    .filter(([{ integrity }]) => integrity === "untrusted")
    .flatMap(([{ text }, spans]) => spans.map((span) => ({ text, ...span })))
    .slice(-MAX_FLAGGED)
    .map(({ text, start, end }) => maskedSlice(text, start, Math.min(end, start + MAX_PASSAGE), mask))
    .filter((text) => text && kept.includes(JSON.stringify(text).slice(1, -1)));

  const args = mask.arguments(call);
  const fits = args.length <= MAX_TEXT;
  const isExact = fits && (args === call.arguments || args === JSON.stringify({ input: call.arguments }));
  return {
    ...base,
    arguments: args.slice(0, MAX_TEXT),
    hidden: (decided.examined?.profile.hidden ?? []).slice(0, MAX_TRACED).map((path) => inert(path, MAX_SOURCE_NAME)),
    flagged,
    truncated: base.truncated || !fits,
    allow: decision.action !== "allow" && isExact ? allowCall(id, decision, call) : [],
  };
}

export function hitExcerpt(screened: ScreenedText, context: Context | undefined, level: Excerpt["level"]): Excerpt {
  const mask = maskerFor(context, []);
  const hits = maliciousHits(screened);
  const passage = {
    source: inert(screened.source, MAX_SOURCE_NAME),
    channel: screened.channel,
    message: screened.kind === "passage" ? screened.passage.turn.index : undefined,
    ...windowOn(screened.text, hits, mask),
  };
  const flagged = passage.highlights.map(({ start, end }) => passage.text.slice(start, end));
  const isExact = hits.every(({ start, end }) => flagged.includes(screened.text.slice(start, end)));
  return { ...excerptOf(level, context, [passage], mask), flagged, allow: isExact ? allowSentences(flagged) : [] };
}
