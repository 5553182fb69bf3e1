import type { Context } from "../analysis/label.js";
import type { Review } from "../gate/decision.js";
import { OBJECTION } from "../gate/decision.js";
import { keepWaiting } from "./assemble.js";
import type { Consent } from "./consent.js";
import type { Exchange, Services } from "./exchange.js";
import type { Decided } from "./inspection.js";
import { review, reviewDue } from "./review/index.js";

/** Each choice's calls. */
type Reply = readonly (readonly Decided[])[];

interface Setting {
  readonly exchange: Exchange;
  readonly services: Services;
  readonly consent: Consent;
  /** Of the request, below the upstream's base URL. */
  readonly path: string;
  readonly context: Context;
}

export interface Answered {
  readonly reply: Reply;
  /** Leaves the user's yes for another reply. */
  giveBack?(): Promise<void>;
  /** Present if a verdict would change only the record. It runs the review, once the reply has left. */
  afterwards?(): Promise<Reply>;
}

/** Takes the user's yes into a reply's decisions, and then a review of what is still in doubt. */
export async function answerDoubts(decided: Reply, setting: Setting): Promise<Answered> {
  const { exchange, services, consent, context } = setting;
  const confirmed = await consent.confirm(decided, context);
  const reply = confirmed?.reply ?? decided;
  const due = reviewDue(reply, context);
  if (due === "before") {
    const atWorst = reply.flat().map(({ fateIf }) => fateIf(OBJECTION));
    keepWaiting(exchange, context.conversation.stream, services.limits.keepAliveMs, atWorst);
  }
  const giveBack = confirmed?.giveBack;
  const reviewed = async (): Promise<Reply> => withReview(reply, await review(reply, setting));
  if (due === "afterwards") return { reply, giveBack, afterwards: reviewed };
  return { reply: due ? await reviewed() : reply, giveBack };
}

/** Only the calls that a rule matched are marked as reviewed. */
function withReview(reply: Reply, answer: Review): Reply {
  return reply.map((calls) => calls.map((call) => (call.decision.rule ? call.given({ review: answer }) : call)));
}
