import type { Context } from "../analysis/label.js";
import { withholds } from "../gate/decision.js";
import type { Alerts } from "../gate/examine.js";
import type { Policy } from "../policy/policy.js";
import type { Origin } from "../record/decisions/entries.js";
import type { DecisionLog } from "../record/decisions/log.js";
import type { Ending, Fate } from "../record/decisions/types.js";
import type { Exchange } from "./exchange.js";
import type { Batch, CallOutcome } from "./verdicts.js";

/** After a hold's wait, its replica has had this long to say how it ended. */
const HOLD_MARGIN_MS = 10_000;

export function originOf(exchange: Exchange, policy: Policy, context: Context | undefined): Origin {
  const { app, caller, transient, trace } = exchange;
  return {
    app,
    caller,
    transient,
    policy,
    context,
    requestId: trace.id,
    traffic: trace.traffic,
    identity: trace.identity,
  };
}

/** Keeps the decisions on one reply for the console, with what became of each call. */
export class Journal {
  /** Who approved or denied a call, by its decision's id. */
  readonly approvers = new Map<string, string>();
  readonly #time = Date.now();
  readonly #endings = new Map<string, Ending>();
  #isCounted = false;

  constructor(
    private readonly log: DecisionLog,
    private readonly origin: Origin,
    private readonly alerts: Alerts,
  ) {}

  /** The reply is about to wait for a person. */
  hold(batches: readonly Batch[]): void {
    const heldUntil = Date.now() + this.origin.policy.approvals.waitMs + HOLD_MARGIN_MS;
    for (const { id } of batches.flatMap(({ verdicts }) => verdicts))
      this.#endings.set(id, { fate: "held", heldUntil });
    this.write(batches);
  }

  /** `settled` are the batches after any approval. `left` tells whether the reply went to a client that still waited. */
  end(settled: readonly Batch[], left: boolean, abandoned: boolean): void {
    for (const { verdicts } of settled) {
      const passes = left && !verdicts.some(({ decision }) => withholds(decision));
      for (const verdict of verdicts) {
        const fate = passes ? "delivered" : stopOf(verdict, abandoned);
        this.#endings.set(verdict.id, { fate, answeredBy: this.approvers.get(verdict.id) });
      }
    }
  }

  write(batches: readonly Batch[]): void {
    for (const { verdicts } of batches) {
      const ended = verdicts.map((each) => ({ ...each, ending: this.#endings.get(each.id) }));
      this.log.record(this.origin, {
        verdicts: ended,
        alerts: this.alerts,
        time: this.#time,
        isUpdate: this.#isCounted,
      });
    }
    this.#isCounted = true;
  }
}

function stopOf({ decision, shortfall }: CallOutcome, abandoned: boolean): Fate {
  if (withholds(decision) && decision.action === "block") return "blocked";
  if (abandoned) return "abandoned";
  return shortfall && shortfall !== "not_asked" ? shortfall : "dropped";
}
