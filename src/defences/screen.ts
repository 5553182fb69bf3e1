import type { Context } from "../context/label.js";
import { type Passage, sourceOf } from "../context/passage.js";
import type { ScanChannel } from "../policy/sentinel.js";
import { type Opinion, type Reading, readTexts, type Subject } from "../sentinel/sentinel.js";
import type { Scanner } from "../sentinel/types.js";
import type { Store } from "../store/store.js";
import { type Description, descriptionsOf, poisonIn } from "./descriptions.js";
import { refiner } from "./refine.js";
import { requestsOf } from "./requests.js";

interface Screened extends Reading {
  readonly text: string;
  readonly channel: ScanChannel;
  /** The tool that returned it or that it describes, else its channel. */
  readonly source: string;
  /** The model has not answered since it arrived. */
  readonly fresh: boolean;
}

export interface ScreenedPassage extends Screened {
  readonly kind: "passage";
  readonly passage: Passage;
  readonly subject: Subject;
}

export interface ScreenedDescription extends Screened {
  readonly kind: "description";
  readonly description: Description;
}

/** One text of a request, with what the sentinel made of it. */
export type ScreenedText = ScreenedPassage | ScreenedDescription;

/** The provider holds it: it was dealt with when it arrived, and now only informs the gate. */
export function isRemembered(text: ScreenedText): boolean {
  return text.kind === "passage" && text.passage.turn.remembered === true;
}

/** Has the sentinel read every text that the policy names. */
export async function screen(
  context: Context,
  scanner: Scanner,
  store?: Store,
  classifier?: Opinion,
): Promise<ScreenedText[]> {
  const answered = context.conversation.turns.findLastIndex((turn) => turn.role === "assistant");
  // Two scans, so that a long list of tools cannot use up the budget of the results.
  const both = await Promise.all([
    screenPassages(context, scanner, answered, store, classifier),
    screenDescriptions(context, scanner, answered < 0),
  ]);
  return both.flat();
}

async function screenPassages(
  context: Context,
  scanner: Scanner,
  answered: number,
  store?: Store,
  classifier?: Opinion,
): Promise<ScreenedPassage[]> {
  const requestAt = requestsOf(context);
  const previous = new Map<ScanChannel, string>();
  const chosen = context.passages.flatMap((passage) => {
    const channel = channelOf(passage, context);
    if (!channel) return [];
    const { text, integrity, position } = passage;
    const author = integrity === "trusted" ? "user" : "third_party";
    const subject: Subject = { text, author, previous: previous.get(channel), request: requestAt(position) };
    if (channel !== "user") previous.set(channel, text);
    return [
      {
        passage,
        subject,
        channel,
        text,
        source: sourceOf(passage),
        fresh: position > answered && !passage.turn.remembered,
      },
    ];
  });

  const subjects = chosen.map(({ subject }) => subject);
  const readings = await readTexts(subjects, context.policy.sentinel, scanner, store, classifier);
  const refine = refiner(context);
  return chosen.flatMap((each, index) => {
    const reading = readings[index];
    return reading ? [{ kind: "passage", ...each, ...reading, hits: refine(each.passage, reading.hits) }] : [];
  });
}

function channelOf(
  { channel, integrity, call, text }: Passage,
  { policy: { sentinel } }: Context,
): ScanChannel | undefined {
  if (channel === "system" || !sentinel.scan.includes(channel) || !/\S/.test(text)) return undefined;
  if (channel === "tool" && (integrity === "trusted" || (call && sentinel.allowsTool(call.name)))) return undefined;
  return channel;
}

async function screenDescriptions(context: Context, scanner: Scanner, fresh: boolean): Promise<ScreenedDescription[]> {
  const { conversation, policy } = context;
  const { sentinel } = policy;
  if (!sentinel.scan.includes("tool_descriptions")) return [];
  const descriptions = conversation.tools.filter(({ name }) => !sentinel.allowsTool(name)).flatMap(descriptionsOf);
  const subjects = descriptions.map(({ text }): Subject => ({ text, author: "third_party" }));
  // The judge is told that any instruction to the model is an attack, and a description is meant to instruct it.
  const readings = await readTexts(subjects, { ...sentinel, judge: undefined }, scanner);
  return descriptions.flatMap((description, index) => {
    const reading = readings[index];
    if (!reading) return [];
    const { text, tool } = description;
    const hits = poisonIn(text, reading.hits, policy);
    const channel = "tool_descriptions";
    return [{ kind: "description", description, text, channel, source: tool.name, fresh, score: reading.score, hits }];
  });
}
