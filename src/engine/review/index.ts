import type { Context } from "../../analysis/label.js";
import { GatewayError } from "../../errors.js";
import type { Review, ReviewFailure } from "../../gate/decision.js";
import type { ReviewVerdict } from "../../policy/schema.js";
import { inert } from "../../text/escapes.js";
import { askModel, UpstreamRefusal } from "../ask.js";
import type { Exchange, Purpose, Services } from "../exchange.js";
import type { Decided } from "../inspection.js";
import { MAX_OBJECTIONS, objectionsIn } from "./objections.js";
import { REVIEW_PROMPT, readVerdict } from "./prompt.js";
import { qualify } from "./qualify.js";
import { questionOn } from "./question.js";

/** Far more than a verdict with a model's reasoning. */
const MAX_ANSWER_BYTES = 1024 * 1024;

/** Each choice's calls. */
type Reply = readonly (readonly Decided[])[];

/** When a reply's review must run: before it leaves, or afterwards if no verdict would change what leaves. */
export function reviewDue(reply: Reply, { policy }: Context): "before" | "afterwards" | undefined {
  if (policy.review.mode === "off") return undefined;
  return matters(reply, true) ? "before" : matters(reply, false) ? "afterwards" : undefined;
}

/** Whether `asked` and another verdict lead to different ends for a batch. They do not where another call is blocked in any case. */
function matters(reply: Reply, onlyEnforced: boolean, limit?: string, other: ReviewVerdict = "unasked"): boolean {
  const fate = (calls: readonly Decided[], verdict: Review["verdict"]): string => {
    const actions = calls
      .map((each) => each.fateIf({ model: "", reason: "", verdict, limit }))
      .map((each) => (each.action !== "allow" && (each.enforced || !onlyEnforced) ? each.action : "allow"));
    return actions.includes("block") ? "block" : actions.includes("approve") ? "approve" : "pass";
  };
  return reply.some((calls) => fate(calls, "asked") !== fate(calls, other));
}

interface Setting {
  readonly exchange: Exchange;
  readonly services: Services;
  /** Of the request, below the upstream's base URL. */
  readonly path: string;
  readonly context: Context;
}

type Outcome = Omit<Review, "model">;

/** `reason` is in words for the operator. */
function noVerdict(failure: ReviewFailure, reason: string): Outcome {
  return { verdict: "none", failure, reason };
}

/** Asks a model whether the user asked for a reply's calls. It never throws: a review that fails has no verdict. */
export async function review(reply: Reply, setting: Setting): Promise<Review> {
  const { exchange, context } = setting;
  const model = context.policy.review.model ?? context.conversation.model;
  const start = performance.now();
  const outcome = await exchange.trace.cost.awaitUpstream(() =>
    verdictOn(reply, model, setting).catch((error: unknown) => explain(error, exchange)),
  );
  const result = { model: inert(model, 128), ...outcome };
  exchange.trace.gate.reviewed(result, performance.now() - start);
  return result;
}

async function verdictOn(reply: Reply, model: string, setting: Setting): Promise<Outcome> {
  const { exchange, services, path, context } = setting;
  const { store, scanner } = services;
  const { timeoutMs, model: trusted } = context.policy.review;
  const put = (purpose: Purpose) => (user: string, signal: AbortSignal) =>
    askModel(exchange, { path, purpose, signal, model, system: REVIEW_PROMPT, user, maxBytes: MAX_ANSWER_BYTES });
  const late = noVerdict("timeout", `The model gave no answer within ${timeoutMs / 1000} s. See review.timeout.`);

  // Without the count nothing is lifted, but a call can still be stopped.
  const objections = await objectionsIn(context, exchange.caller, store).catch(exchange.trace.withoutStore);
  const counted = objections
    ? objections.count >= MAX_OBJECTIONS && `The reviewer has objected ${MAX_OBJECTIONS} times in this conversation.`
    : "The store is down, so earlier objections are unknown.";
  if (counted && !matters(reply, false, counted) && !matters(reply, true, counted)) {
    return noVerdict("objections", `${counted} Only the user can lift a block.`);
  }

  if (trusted === undefined) {
    const name = JSON.stringify([exchange.upstreamFor(model).placeOf(exchange), model]);
    const result = await qualify(name, put("review-test"), store, timeoutMs);
    if (result === "slow") return late;
    if (result === "failed") {
      return noVerdict("unqualified", "The model failed the reviewer's test. Name a stronger one in review.model.");
    }
  }

  const question = await questionOn(reply.flat(), context, scanner);
  const timeout = AbortSignal.timeout(timeoutMs);
  const text = await put("review")(question.text, AbortSignal.any([timeout, exchange.signal])).catch(
    (error: unknown) => {
      if (!timeout.aborted) throw error;
    },
  );
  if (text === undefined) return late;
  const answer = readVerdict(text);
  if (!answer) return noVerdict("unreadable", "The model's answer was not one JSON object with a verdict.");
  if (matters(reply, false, undefined, answer.verdict)) await objections?.add().catch(exchange.trace.withoutStore);
  return { ...answer, limit: counted || (question.whole ? undefined : "The calls are too large to be shown whole.") };
}

function explain(error: unknown, exchange: Exchange): Outcome {
  if (exchange.abandoned) return noVerdict("aborted", "The client left.");
  if (error instanceof UpstreamRefusal)
    return noVerdict("refused", `The upstream ${error.message} to the review's request.`);
  if (error instanceof GatewayError) return noVerdict("failed", `The review failed with ${error.code}.`);
  exchange.trace.crashed("review", error);
  return noVerdict("failed", "The review failed within the gateway. Its log has the error.");
}
