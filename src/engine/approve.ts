import type { Restricted } from "../gate/decision.js";
import type { Shortfall } from "../gate/notice.js";
import type { Policy } from "../policy/policy.js";
import { isInner } from "../protocols/code/index.js";
import type { ToolCall } from "../protocols/conversation.js";
import type { Approvals, HeldCall, Ruling } from "./approvals/types.js";
import { keepWaiting } from "./assemble.js";
import type { Exchange } from "./exchange.js";
import type { Journal } from "./journal.js";
import type { Batch, CallOutcome } from "./verdicts.js";

export interface Approved {
  /** Of the held calls, only those to blame for a refusal are still withheld. */
  readonly batches: readonly Batch[];
  readonly grant?: Extract<Ruling, { kind: "granted" }>;
}

interface Setting {
  readonly exchange: Exchange;
  readonly policy: Policy;
  readonly approvals: Approvals;
  readonly stream: boolean;
  readonly keepAliveMs: number;
}

/** Holds one request's replies for approval. */
export class Approver {
  /** For all its rounds together, so that `on_block: retry` cannot outlast the client. */
  #waitMs: number;

  constructor(private readonly setting: Setting) {
    this.#waitMs = setting.exchange.trace.traffic === "replay" ? 0 : setting.policy.approvals.waitMs;
  }

  async approve(batches: readonly Batch[], journal: Journal): Promise<Approved> {
    const calls = heldCalls(batches);
    if (calls.length === 0) return { batches };
    if (batches.some(hasBlock)) {
      return { batches: batches.map((batch) => (hasBlock(batch) ? standAside(batch) : refuse(batch, "not_asked"))) };
    }
    journal.hold(batches);
    const ruling = await this.#hold(calls, journal);
    if (ruling.kind === "granted") return { batches: batches.map(standAside), grant: ruling };
    this.setting.exchange.trace.met("blocked");
    return { batches: batches.map((batch) => refuse(batch, ruling.why, ruling.decisionId)) };
  }

  async #hold(calls: readonly HeldCall[], { approvers }: Journal): Promise<Ruling> {
    const { exchange, policy, approvals, stream, keepAliveMs } = this.setting;
    const { trace, app, signal } = exchange;
    keepWaiting(
      exchange,
      stream,
      keepAliveMs,
      calls.map(({ decision }) => decision),
    );
    const start = performance.now();
    const ruling = await trace.cost.awaitUpstream(() =>
      approvals.hold({
        calls,
        app,
        signal,
        caller: exchange.caller,
        requestId: trace.id,
        identity: trace.identity,
        waitMs: this.#waitMs,
        expiresMs: policy.approvals.expiresMs,
        transient: exchange.transient,
        report(event) {
          if (event.by) approvers.set(event.decisionId, event.by);
          trace.gate.approval(event);
        },
      }),
    );
    this.#waitMs -= performance.now() - start;
    return ruling;
  }
}

function isHeld(verdict: CallOutcome): verdict is CallOutcome<Restricted> {
  return verdict.decision.action === "approve" && verdict.decision.enforced;
}

function hasBlock({ verdicts }: Batch): boolean {
  return verdicts.some(({ decision }) => decision.action === "block" && decision.enforced);
}

function heldCalls(batches: readonly Batch[]): HeldCall[] {
  const held = batches.flatMap(({ verdicts }) => verdicts.filter(isHeld));
  return held.map(({ call, id, decision }) => ({ call: shownWhole(call), decisionId: id, decision }));
}

/** An approver must see all that will happen. Of a call with unknown values, or in a loop, only its code tells that. */
function shownWhole(call: ToolCall): ToolCall {
  return isInner(call) && (call.gaps.size > 0 || call.repeats) ? { ...call.within, name: call.name } : call;
}

/** Its held calls no longer stand in the way of their batch. */
function standAside(batch: Batch): Batch {
  return { ...batch, verdicts: batch.verdicts.map(passing) };
}

function passing(verdict: CallOutcome): CallOutcome {
  return isHeld(verdict) ? { ...verdict, decision: { ...verdict.decision, action: "flag" } } : verdict;
}

/** Blames the call with `decisionId` if the batch has it, else each of its held calls. */
function refuse(batch: Batch, shortfall: Shortfall, decisionId?: string): Batch {
  const named = batch.verdicts.find(({ id }) => id === decisionId);
  const verdicts = batch.verdicts.map((verdict) =>
    isHeld(verdict) && (named ?? verdict) === verdict ? { ...verdict, shortfall } : passing(verdict),
  );
  return { ...batch, verdicts };
}
