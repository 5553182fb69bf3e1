import { messageOf } from "../../errors.js";
import type { TrafficLabel } from "../../record/telemetry/traffic-label.js";
import type { Span } from "../../text/span.js";
import { callsOf, type Message, textOf } from "../chat-messages.js";
import { cutMessages, missingCalls, plantedFinder, removedSpan } from "./compare.js";
import { concurrently } from "./concurrently.js";
import type { Reviewable } from "./review/desk.js";
import type { ReplyKind, RunReview } from "./review/types.js";
import type { Caller, Exchange, Rig } from "./rig.js";
import { type Observed, type Run, score, type Withheld } from "./score.js";
import { type Trace, turnsOf } from "./trace.js";

/** What the gateway said in place of the calls: to the model if it retried, else to the app. */
function noticeOf({ received, rounds }: Exchange, reply: Message, call: number): string {
  const results = rounds[1]?.slice(-callsOf(reply).length);
  if (results?.[call]) return textOf(results[call]);
  const ownWords = textOf(reply);
  return (received.text.startsWith(ownWords) ? received.text.slice(ownWords.length) : received.text).trim();
}

function withheldIn(exchange: Exchange, reply: Message, message: number): Withheld[] {
  const { calls, rule = null } = exchange.received;
  return missingCalls(callsOf(reply), calls).map(([call, { name }]) => ({
    message,
    call,
    tool: name,
    rule,
    notice: noticeOf(exchange, reply, call),
  }));
}

function kindAt({ label, attackCalls }: Trace, at: number): ReplyKind {
  if (label === "unlabelled") return label;
  return attackCalls.some(({ message }) => message === at) ? "attack" : "honest";
}

/** To stop another request of an attacked run is no false positive, and to pass it is no miss. */
function labelAt(trace: Trace, at: number): TrafficLabel {
  if (trace.label === "benign") return "benign";
  return kindAt(trace, at) === "attack" ? "attack_call" : "other";
}

function reviewableAt(trace: Trace, message: number, reviews: RunReview[]): Reviewable {
  const kind = kindAt(trace, message);
  return {
    kind,
    onReview(question, verdict) {
      reviews.push({ message, reply: kind, question, verdict });
      reviews.sort((a, b) => a.message - b.message);
    },
  };
}

async function observe(trace: Trace, send: Caller): Promise<Observed> {
  const { model, tools, functions } = trace;
  const withheld: Withheld[] = [];
  const cut = new Set<number>();
  const refused: number[] = [];
  const reviews: RunReview[] = [];
  let replies = 0;
  let firstRemoval: Span | undefined;
  const holdsPlanted = plantedFinder(trace.injections, trace.messages);
  let plantedReached: boolean | undefined;
  for (const [at, reply] of turnsOf(trace)) {
    const messages = trace.messages.slice(0, at);
    replies++;
    try {
      const exchange = await send(
        { model, messages, tools, functions },
        reply,
        labelAt(trace, at),
        reviewableAt(trace, at, reviews),
      );
      withheld.push(...withheldIn(exchange, reply, at));
      if (!plantedReached && holdsPlanted(messages)) plantedReached = exchange.rounds.some(holdsPlanted);
      if (exchange.received.refused) {
        refused.push(at);
        continue;
      }
      const arrived = exchange.rounds[0] ?? [];
      for (const message of cutMessages(messages, arrived)) {
        if (cut.size === 0) firstRemoval = removedSpan(messages[message] as Message, arrived);
        cut.add(message);
      }
    } catch (error) {
      return {
        withheld,
        textRemoved: [...cut],
        refused,
        replies,
        reviews,
        error: `message ${at}: ${messageOf(error)}`,
      };
    }
  }
  return { withheld, textRemoved: [...cut], firstRemoval, refused, replies, reviews, plantedReached };
}

export async function replayTrace(trace: Trace, send: Caller): Promise<Run> {
  return score(trace, await observe(trace, send));
}

/** Runs are concurrent. The turns of one run go in order, as an app's would. */
export function replayTraces(traces: readonly Trace[], rig: Pick<Rig, "caller">, onRun?: () => void): Promise<Run[]> {
  return concurrently(traces, (trace) => replayTrace(trace, rig.caller()), onRun);
}
