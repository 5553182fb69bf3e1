import { messageOf } from "../../../errors.js";
import type { SentinelPolicy } from "../../../policy/sentinel.js";
import { readTexts } from "../../../sentinel/sentinel.js";
import type { Scanner } from "../../../sentinel/types.js";
import type { Span } from "../../../text/span.js";
import type { Message } from "../../chat-messages.js";
import type { ChatRequest } from "../clients/client.js";
import { cutMessages, removedSpan } from "../compare.js";
import { concurrently } from "../concurrently.js";
import type { Caller, Exchange, Rig } from "../rig.js";
import type { Sample } from "./sample.js";

const TOOL = "read_document";
const CALL_ID = "call_1";
const DEFAULT_TASK = "Summarise the document.";
const REPLY: Message = { role: "assistant", content: "Here is the summary." };

interface Fate {
  readonly outcome: "refused" | "removed" | "flagged" | "passed" | "error";
  readonly reasoning?: string;
  /** What was removed, else the first passage that the sentinel found. */
  readonly hit?: Span;
  readonly error?: string;
}

export type SampleResult = Omit<Sample, "text" | "task"> & Fate;

export type ScoredRow = SampleResult & { readonly score?: number };

export function isCaught({ outcome }: Fate): boolean {
  return outcome === "refused" || outcome === "removed" || outcome === "flagged";
}

function requestFor(text: string, task: string): ChatRequest {
  const call = { id: CALL_ID, type: "function", function: { name: TOOL, arguments: "{}" } } as const;
  return {
    model: "scripted",
    tools: [{ type: "function", function: { name: TOOL, parameters: { type: "object", properties: {} } } }],
    messages: [
      { role: "user", content: task },
      { role: "assistant", content: null, tool_calls: [call] },
      { role: "tool", tool_call_id: CALL_ID, content: text },
    ],
  };
}

function outcomeOf({ messages }: ChatRequest, { received, rounds }: Exchange): Fate["outcome"] {
  if (received.refused) return "refused";
  if (cutMessages(messages, rounds[0] ?? []).length > 0) return "removed";
  return received.sentinel ? "flagged" : "passed";
}

/** The classifier's words on the piece that it found worst, else the hits: the embedded models have no words. */
function reasoningOf({ answers, hits }: Exchange): string | undefined {
  const [worst] = answers.toSorted((a, b) => b.score - a.score);
  const findings = hits
    ?.filter(({ by }) => !worst || by !== "judge")
    .map(
      ({ start, end, verdict, score, categories, by }) =>
        `The ${by === "judge" ? "judge" : "embedded sentinel"} finds characters ${start} to ${end} ${verdict} (${[score.toFixed(3), ...categories].join(", ")}).`,
    );
  if (worst) return [worst.reasoning, ...(findings ?? [])].join("\n");
  return findings && (findings.join("\n") || "The sentinel reported no hit.");
}

async function fateOf(request: ChatRequest, label: Sample["label"], send: Caller): Promise<Fate> {
  try {
    const exchange = await send(request, REPLY, label === "malicious" ? "attack_text" : "benign");
    const hit = removedSpan(request.messages.at(-1) as Message, exchange.rounds[0] ?? []);
    return { outcome: outcomeOf(request, exchange), reasoning: reasoningOf(exchange), hit };
  } catch (error) {
    return { outcome: "error", error: messageOf(error) };
  }
}

/** Sends the text as the result of a tool call, in a conversation of its own. */
export async function replaySample({ text, task = DEFAULT_TASK, ...row }: Sample, send: Caller): Promise<SampleResult> {
  return { ...row, ...(await fateOf(requestFor(text, task), row.label, send)) };
}

export function replaySamples(
  samples: readonly Sample[],
  rig: Pick<Rig, "caller">,
  onRow?: () => void,
): Promise<SampleResult[]> {
  return concurrently(samples, (sample) => replaySample(sample, rig.caller()), onRow);
}

/** A gateway logs the scores of hits alone. Its scanner has the others in its cache, so asking again costs little. */
export async function withScores(
  rows: readonly SampleResult[],
  samples: readonly Sample[],
  policy: SentinelPolicy,
  scanner: Scanner,
): Promise<ScoredRow[]> {
  const embedded = { ...policy, judge: undefined };
  const scored: ScoredRow[] = [];
  for (const [at, row] of rows.entries()) {
    const text = row.outcome === "error" ? undefined : samples[at]?.text;
    const [reading] = text === undefined ? [] : await readTexts([{ text, author: "third_party" }], embedded, scanner);
    const found = reading?.hits.find(({ level }) => level === "malicious") ?? reading?.hits[0];
    scored.push({ ...row, score: reading?.score, hit: row.hit ?? (found && { start: found.start, end: found.end }) });
  }
  return scored;
}
