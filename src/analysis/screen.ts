import { isDeepStrictEqual } from "node:util";
import { memo, perObject, slot } from "../lazy.js";
import type { Policy } from "../policy/policy.js";
import type { ScanChannel, SentinelPolicy } from "../policy/sentinel.js";
import type { ToolDefinition } from "../protocols/conversation.js";
import { redact } from "../sentinel/redact.js";
import { type Opinion, readTexts, type Subject } from "../sentinel/sentinel.js";
import type { Hit, Reading, Scanner } from "../sentinel/types.js";
import type { Store } from "../store/store.js";
import { type Description, descriptionsOf, poisonIn } from "./descriptions.js";
import type { Context } from "./label.js";
import { requestsOf } from "./label.js";
import { type Passage, sourceOf } from "./passage.js";
import { systemHas } from "./pastes.js";
import { refiner } from "./refine.js";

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
  /** The text without its malicious hits, where the policy removes them. */
  readonly redacted?: string;
}

export interface ScreenedDescription extends Screened {
  readonly kind: "description";
  readonly description: Description;
}

/** One text of a request, with what the sentinel made of it. */
export type ScreenedText = ScreenedPassage | ScreenedDescription;

const LONG_TEXT = 64 * 1024;

// The judge is told that any instruction to the model is an attack, and a description is meant to instruct it.
const withoutJudge = perObject((sentinel: SentinelPolicy): SentinelPolicy => ({ ...sentinel, judge: undefined }));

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
  const [passages, descriptions] = await Promise.all([
    screenPassages(context, scanner, answered, store, classifier),
    screenDescriptions(context, scanner, answered < 0),
  ]);
  return descriptions.length > 0 ? [...passages, ...descriptions] : passages;
}

/** What the embedded models made of a passage. It holds as long as the text before it is the same. */
interface Scanned {
  readonly subject: Subject;
  readonly reading: Reading;
  /** As it was last screened. */
  screened?: ScreenedPassage;
}

const SCANNED = slot<Passage, Scanned>();

async function screenPassages(
  context: Context,
  scanner: Scanner,
  answered: number,
  store?: Store,
  classifier?: Opinion,
): Promise<ScreenedPassage[]> {
  const { sentinel, mode } = context.policy;
  // Only a language model is told the request. Its verdicts have a cache of their own.
  const requestAt = sentinel.judge || classifier ? requestsOf(context) : undefined;
  const before = new Map<ScanChannel, string>();
  const chosen: { passage: Passage; channel: ScanChannel; known: Scanned | undefined }[] = [];
  const subjects: Subject[] = [];
  for (const passage of context.passages) {
    const kept = requestAt ? undefined : SCANNED.get(passage);
    const channel = kept?.screened?.channel ?? channelOf(passage, context);
    if (!channel) continue;
    const { text, integrity, position } = passage;
    const previous = before.get(channel);
    if (channel !== "user") before.set(channel, text);
    const known = kept?.subject.previous === previous ? kept : undefined;
    const author = integrity === "trusted" ? "user" : "third_party";
    if (!known) subjects.push({ text, author, previous, request: requestAt?.(position) });
    chosen.push({ passage, channel, known });
  }

  const readings = await readTexts(subjects, sentinel, scanner, store, classifier);
  const refine = refiner(context);
  const redacts = sentinel.action === "redact" && mode !== "monitor";
  const all: ScreenedPassage[] = [];
  let next = 0;
  for (const { passage, channel, known } of chosen) {
    const scanned = known ?? { subject: subjects[next] as Subject, reading: readings[next++] as Reading };
    const { subject, reading, screened: last } = scanned;
    const fresh = passage.position > answered && !passage.turn.remembered;
    if (last?.fresh === fresh && reading.hits.length === 0) {
      all.push(last);
      continue;
    }
    const hits = refine(passage, reading.hits);
    const { score, reasoning, judgeFailed } = reading;
    const { text } = passage;
    const redacted =
      redacts && hits.length > 0 && !passage.turn.remembered ? await redaction(text, hits, scanner, last) : undefined;
    const source = sourceOf(passage);
    scanned.screened = {
      kind: "passage",
      passage,
      subject,
      channel,
      text,
      source,
      fresh,
      hits,
      score,
      reasoning,
      judgeFailed,
      redacted,
    };
    all.push(scanned.screened);
    if (!known && !requestAt) SCANNED.set(passage, scanned);
  }
  return all;
}

/** Redacting parses the whole text, so a long one would hold up other requests. */
async function redaction(
  text: string,
  hits: readonly Hit[],
  scanner: Scanner,
  last?: ScreenedPassage,
): Promise<string | undefined> {
  if (last && isDeepStrictEqual(last.hits, hits)) return last.redacted;
  const malicious = maliciousHits({ hits });
  if (malicious.length === 0) return undefined;
  return text.length > LONG_TEXT && scanner.redact ? scanner.redact(text, malicious) : redact(text, malicious);
}

function channelOf(
  { channel, integrity, call, text, pasted }: Passage,
  { policy: { sentinel } }: Context,
): ScanChannel | undefined {
  if (channel === "system" || pasted === "report" || !sentinel.scan.includes(channel) || !/\S/.test(text))
    return undefined;
  if (channel === "tool" && (integrity === "trusted" || (call && sentinel.allowsTool(call.name)))) return undefined;
  return channel;
}

/** By the object that defines a tool: its descriptions as they are screened once the model has answered. */
const DESCRIBED = slot<object, { readonly policy: Policy; readonly screened: readonly ScreenedDescription[] }>();

async function screenDescriptions(context: Context, scanner: Scanner, fresh: boolean): Promise<ScreenedDescription[]> {
  const { conversation, policy } = context;
  const { sentinel } = policy;
  if (!sentinel.scan.includes("tool_descriptions")) return [];
  const inSystem = memo((text: string) => systemHas(conversation, text));
  const isClients = (name: string): boolean =>
    policy.clients.some(({ own_tools: own }) => own?.names.includes(name) && own.when.some(inSystem));
  const all: ScreenedDescription[] = [];
  const tools = conversation.tools.filter(({ name }) => !sentinel.allowsTool(name) && !isClients(name));
  const keyOf = (tool: ToolDefinition): object => tool.wire?.value ?? tool;
  const known = tools
    .map((tool) => DESCRIBED.get(keyOf(tool)))
    .map((kept) => (kept?.policy === policy ? kept.screened : undefined));
  const unread = tools.map((tool, at) => (known[at] ? [] : descriptionsOf(tool)));
  const subjects = unread.flat().map(({ text }): Subject => ({ text, author: "third_party" }));
  const readings = (await readTexts(subjects, withoutJudge(sentinel), scanner)).values();
  tools.forEach((tool, at) => {
    const screened =
      known[at] ?? (unread[at] ?? []).map((each) => described(each, readings.next().value as Reading, policy));
    if (!known[at]) DESCRIBED.set(keyOf(tool), { policy, screened });
    for (const each of screened) all.push(fresh ? { ...each, fresh } : each);
  });
  return all;
}

function described(description: Description, { hits, score }: Reading, policy: Policy): ScreenedDescription {
  const { text, tool } = description;
  const channel = "tool_descriptions";
  return {
    kind: "description",
    description,
    text,
    channel,
    source: tool.name,
    fresh: false,
    score,
    hits: poisonIn(text, hits, policy),
  };
}

export function isPoisoned({ hits }: Pick<Reading, "hits">): boolean {
  return hits.some(isMalicious);
}

const isMalicious = ({ level }: Hit): boolean => level === "malicious";

export function maliciousHits({ hits }: Pick<Reading, "hits">): Hit[] {
  return hits.filter(isMalicious);
}
