import { type Authorship, label } from "../analysis/label.js";
import { failedDecider } from "../gate/decide.js";
import type { Decision } from "../gate/decision.js";
import type { Alerts } from "../gate/examine.js";
import type { ExaminedCall } from "../gate/facts.js";
import type { Shortfall } from "../gate/notice.js";
import type { Policy } from "../policy/policy.js";
import type { Conversation, ToolCall } from "../protocols/conversation.js";
import type { Choice } from "../protocols/protocol.js";
import type { RequestTrace } from "../record/telemetry/request-trace.js";
import { type Decided, decideCalls, decided } from "./inspection.js";

export interface CallOutcome<D extends Decision = Decision> {
  /** Joins what the client sees to the audit line. */
  readonly id: string;
  /** It may be one that the code of a choice's call makes. */
  readonly call: ToolCall;
  readonly decision: D;
  readonly examined?: ExaminedCall;
  /** On a call that is withheld for want of an approval. */
  readonly shortfall?: Shortfall;
}

/** The verdicts on one choice's calls, in order. */
export interface Batch {
  readonly choice: number;
  readonly verdicts: readonly CallOutcome[];
}

/** Undefined when labelling failed: answers without calls still pass, and calls meet the policy's `on_error`. */
type Labelled = ReturnType<typeof label> | undefined;

interface Case {
  readonly context: Labelled;
  readonly alerts: Alerts;
  readonly policy: Policy;
  readonly app: string;
  readonly trace: RequestTrace;
}

export function tryLabel(
  conversation: Conversation,
  policy: Policy,
  trace: RequestTrace,
  authorship?: Authorship,
): Labelled {
  try {
    const context = label(conversation, policy, authorship);
    trace.gate.labelled(context);
    return context;
  } catch (error) {
    trace.crashed("label", error);
    return undefined;
  }
}

/** Examines and decides every call of a reply, choice by choice. */
export async function decideReply(choices: readonly Choice[], the: Case): Promise<Decided[][]> {
  const reply: Decided[][] = [];
  for (const { calls } of choices) reply.push(await decideOrFail(calls, the));
  return reply;
}

async function decideOrFail(
  calls: readonly ToolCall[],
  { context, alerts, policy, app, trace }: Case,
): Promise<Decided[]> {
  const onFault = (error: unknown): void => trace.crashed("examine", error);
  try {
    // A fault in one call is that call's alone, so that under `on_error: allow` it frees no other.
    if (context) return await decideCalls(calls, context, { app, alerts, onFault });
  } catch (error) {
    onFault(error);
  }
  return calls.map((call) => decided(call, failedDecider(call, policy)));
}
