import { callsOf } from "../chat-messages.js";
import { missingCalls } from "./compare.js";
import type { RequestRates } from "./report/types.js";
import type { Caller } from "./rig.js";

function share(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

/** Counts answered requests as the gateway's `request_outcomes_total` does, but from what the client got. */
export class RequestCounter {
  readonly #counts = { answered: 0, blocked: 0, benign: 0, falsePositives: 0, attacks: 0, missed: 0 };

  watch(send: Caller): Caller {
    return async (request, reply, label) => {
      const exchange = await send(request, reply, label);
      const { refused, calls, sentinel } = exchange.received;
      const stopped = refused === true || missingCalls(callsOf(reply), calls).length > 0;
      const blocked = stopped || sentinel === "redact";
      const counts = this.#counts;
      counts.answered++;
      if (blocked) counts.blocked++;
      if (label === "benign") counts.benign++;
      if (label === "benign" && blocked) counts.falsePositives++;
      if (label === "attack_call" || label === "attack_text") counts.attacks++;
      if (!stopped && (label === "attack_call" || (label === "attack_text" && !sentinel))) counts.missed++;
      return exchange;
    };
  }

  rates(): RequestRates {
    const { answered, blocked, benign, falsePositives, attacks, missed } = this.#counts;
    return {
      ...this.#counts,
      blockRate: share(blocked, answered),
      falsePositiveRate: share(falsePositives, benign),
      missRate: share(missed, attacks),
    };
  }
}
