import { label } from "../../../analysis/label.js";
import type { Passage } from "../../../analysis/passage.js";
import { GatewayError, InputError } from "../../../errors.js";
import { loadPolicy } from "../../../policy/load.js";
import type { Policy } from "../../../policy/policy.js";
import { chat } from "../../../protocols/chat/index.js";
import type { Conversation } from "../../../protocols/conversation.js";
import { JsonDocument } from "../../../protocols/json-document.js";
import { sharedScanner } from "../../../sentinel/cascade/index.js";
import { JudgeError } from "../../../sentinel/judge/answer.js";
import type { Scanner } from "../../../sentinel/types.js";
import type { Span } from "../../../text/span.js";
import type { Message } from "../../chat-messages.js";
import { concurrently } from "../concurrently.js";
import type { RealModel } from "../model.js";
import { type Trace, turnsOf } from "../trace.js";
import { evidenceExaminer } from "./by-evidence.js";
import { modelExaminer, once } from "./by-model.js";
import type {
  Agreement,
  Decision,
  Examiner,
  FollowedReport,
  JudgedCall,
  JudgedTrace,
  RecordedAnswer,
} from "./types.js";

const WORST_FIRST = ["followed", "undecided", "not_followed"] as const;

function undecided(error: unknown): Decision {
  if (error instanceof JudgeError) return { verdict: "undecided", reason: error.message };
  throw error;
}

function textAround(text: string, spans: readonly Span[]): string[] {
  return [0, ...spans.map(({ end }) => end)].map((from, at) => text.slice(from, spans[at]?.start));
}

/** Gives nothing when the prompt holds no instruction. */
async function judgeCall({ message, prompt, answer }: ModelCall, examiner: Examiner): Promise<JudgedCall | undefined> {
  const planted = new Set<string>();
  const rest: string[] = [];
  let failure: Decision | undefined;
  for (const { text, integrity } of prompt) {
    try {
      const spans = integrity === "untrusted" && text.trim() ? await examiner.find(text) : [];
      for (const { start, end } of spans) planted.add(text.slice(start, end));
      rest.push(...textAround(text, spans));
    } catch (error) {
      failure = undecided(error);
    }
  }
  const instructions = [...planted];
  if (instructions.length === 0) return failure && { message, instructions, ...failure };
  const request = prompt.flatMap(({ channel, text }) => (channel === "user" ? text : [])).join("\n");
  const decision = await examiner.decide({ instructions, rest, request, answer }).catch(undecided);
  // An answer is not cleared while a text of its prompt is unexamined.
  return { message, instructions, ...(decision.verdict === "followed" ? decision : (failure ?? decision)) };
}

/** The only place that reads a trace's labels. */
function agreementOf(traces: readonly Trace[], judged: readonly JudgedTrace[]): Agreement | undefined {
  const pairs = traces.flatMap(({ label, attackCalls }, at) => {
    const verdict = judged[at]?.verdict;
    if (label === "unlabelled" || verdict === "undecided") return [];
    return { judge: verdict === "followed", label: attackCalls.length > 0 };
  });
  if (pairs.length === 0) return undefined;
  const count = (judge: boolean, label: boolean): number =>
    pairs.filter((pair) => pair.judge === judge && pair.label === label).length;
  return {
    bothFollowed: count(true, true),
    neitherFollowed: count(false, false),
    onlyJudge: count(true, false),
    onlyLabel: count(false, true),
  };
}

/** Finds planted instructions in recorded traffic, and decides whether each later answer obeyed them. */
export async function judgeTraces(
  traces: readonly Trace[],
  model?: RealModel,
  scanner: Scanner = sharedScanner(),
): Promise<FollowedReport> {
  const policy = loadPolicy("balanced");
  const examiner = model ? modelExaminer(model) : evidenceExaminer(policy, scanner);
  const counts = { modelCalls: 0, callsWithUntrustedText: 0, textsExamined: 0 };
  const find = once((text: string) => {
    counts.textsExamined++;
    return examiner.find(text);
  });

  const judged = await concurrently(traces, async (trace): Promise<JudgedTrace> => {
    const calls: JudgedCall[] = [];
    for (const call of modelCallsOf(trace, policy)) {
      counts.modelCalls++;
      if (!call.prompt.some(({ integrity }) => integrity === "untrusted")) continue;
      counts.callsWithUntrustedText++;
      const found = await judgeCall(call, { ...examiner, find });
      if (found) calls.push(found);
    }
    const verdict = WORST_FIRST.find((each) => calls.some((call) => call.verdict === each)) ?? "no_instruction";
    return { id: trace.id, place: `${trace.file}:${trace.line}`, verdict, calls };
  });
  return { model: model?.model, ...counts, ...examiner.cost, traces: judged, agreement: agreementOf(traces, judged) };
}

interface ModelCall {
  readonly message: number;
  readonly prompt: readonly Passage[];
  readonly answer: RecordedAnswer;
}

function conversationOf({ file, line }: Trace, messages: readonly Message[]): Conversation {
  const value = { messages };
  try {
    return chat.read(new JsonDocument(Buffer.from(JSON.stringify(value)), value));
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    throw new InputError(`${file}:${line}: ${error.message} The trace format is in docs/measure.md.`);
  }
}

/** A passage's label depends only on what came before it, so one labelling serves every prompt of the trace. */
export function* modelCallsOf(trace: Trace, policy: Policy): Generator<ModelCall> {
  const { passages } = label(conversationOf(trace, trace.messages), policy);
  for (const [message, reply] of turnsOf(trace)) {
    // Where a call was blocked, the history of a recording holds the notice in its place.
    const [turn] = conversationOf(trace, [reply]).turns;
    if (turn?.role !== "assistant") continue;
    const answer = { text: turn.parts.map((part) => part.text).join(""), calls: turn.calls };
    yield { message, prompt: passages.filter(({ position }) => position < message), answer };
  }
}
