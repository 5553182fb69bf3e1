import type { Context } from "../analysis/label.js";
import { GatewayError } from "../errors.js";
import { withholds } from "../gate/decision.js";
import type { Blocked } from "../gate/notice.js";
import type { Policy } from "../policy/policy.js";
import type { Choice, Ending, Reply, Restored, Step, TextFilter } from "../protocols/protocol.js";
import { decisionId } from "../record/decisions/entries.js";
import { type Approved, Approver } from "./approve.js";
import { Consent } from "./consent.js";
import type { Answered } from "./doubts.js";
import { answerDoubts } from "./doubts.js";
import type { Exchange, Services } from "./exchange.js";
import { Journal, originOf } from "./journal.js";
import { type Outcome, type Settled, settle } from "./outcome.js";
import { PlantedValues } from "./planted-values.js";
import type { Prepared } from "./prepare.js";
import { type Delivery, type Round, recordOf } from "./references/record.js";
import type { Expanded } from "./references/references.js";
import type { BoundThinking } from "./references/thinking.js";
import { Returns } from "./returned/index.js";
import { saidIn } from "./returned/utterance.js";
import { type Batch, decideReply } from "./verdicts.js";

interface Setting {
  readonly exchange: Exchange;
  readonly services: Services;
  readonly policy: Policy;
  /** Below the upstream's base URL. */
  readonly path: string;
  readonly restored: Restored;
  readonly prepared: Prepared;
  readonly filter?: () => TextFilter;
  readonly thinking?: BoundThinking;
  transcribe(steps: readonly Step[]): string[];
}

interface Concluded extends Settled, Pick<Approved, "grant"> {
  /** Puts the decisions on record, once it is known whether the reply leaves. */
  close?(released: boolean): void;
}

/** The upstream replies that make up one answer. */
export class Rounds {
  /** Those that the gateway answered itself, and that the client never sees. */
  readonly past: Round[] = [];
  readonly #approver: Approver;
  readonly #consent: Consent;
  readonly #afterwards: (() => Promise<void>)[] = [];
  #untold: readonly Blocked[];
  #context: Context | undefined;
  #retries = 0;

  constructor(private readonly setting: Setting) {
    const { exchange, policy, services, restored, prepared } = setting;
    const { stream } = restored.conversation;
    const { approvals, limits } = services;
    this.#approver = new Approver({ exchange, policy, approvals, stream, keepAliveMs: limits.keepAliveMs });
    this.#consent = new Consent(services.store, exchange);
    this.#context = prepared.context;
    this.#untold = prepared.hiding?.untold ?? [];
  }

  /** Expands, examines, decides, gets reviewed and approved, and commits one reply. Nothing of it may be released before this returns. */
  async conclude(reply: Reply): Promise<Outcome> {
    const { prepared, restored, exchange } = this.setting;
    const references = prepared.hiding?.references;
    const own = await references?.intercept(reply);
    const inspected = references?.toolbox.inspected;
    if (this.#context && (reply.unseenInput || inspected)) this.#context = { ...this.#context, untrusted: true };

    const expanded = own ? undefined : references?.expand(reply);
    const settled: Concluded = own
      ? { outcome: ownOutcome(reply, own.results, own.notice), withheld: own.results, untold: this.#untold }
      : await this.#decide(reply, expanded);
    let released = false;
    try {
      const { outcome, withheld } = settled;
      const notice = outcome.kind === "release" ? outcome.ending.notices.get(0) : undefined;
      await restored.commit?.(inspected ? { ...reply, unseenInput: true } : reply, withheld, notice);
      this.#untold = settled.untold;
      if (outcome.kind === "refuse") return outcome;
      if (outcome.kind === "continue") {
        this.past.push({ kind: "round", reply, results: outcome.results });
        if (own) exchange.trace.cost.spent("planner", reply.usage);
        return outcome;
      }
      await this.#record(reply, outcome.ending, withheld, expanded);
      released = !exchange.abandoned;
      return expanded ? { kind: "release", ending: { ...outcome.ending, arguments: expanded.arguments } } : outcome;
    } finally {
      settled.close?.(released);
      if (released) settled.grant?.confirm();
      else await settled.grant?.giveBack();
    }
  }

  /** Runs the reviews that change nothing but the record, as in monitor mode. Call it once the answer has left. */
  async finishReviews(): Promise<void> {
    await Promise.all(this.#afterwards.splice(0).map((run) => run()));
  }

  async #decide(reply: Reply, expanded?: Expanded): Promise<Concluded> {
    const { prepared, policy, exchange, services, restored, path } = this.setting;
    const { app, trace } = exchange;
    const { alerts, hiding } = prepared;
    const { conversation } = restored;
    const { choices } = expanded ?? reply;
    const known = this.#context && expanded ? { ...this.#context, hidden: expanded.hidden } : this.#context;
    const planted = new PlantedValues(services.store, exchange);
    const context =
      known &&
      (await planted.recognise(
        choices.flatMap(({ calls }) => calls),
        known,
      ));
    const decided = await decideReply(choices, { context, alerts, policy, app, trace });
    const isRestricted = decided.some((calls) => calls.some(({ decision }) => decision.rule !== undefined));
    const {
      reply: answered,
      afterwards,
      giveBack,
    }: Answered = context && isRestricted
      ? await answerDoubts(decided, { exchange, services, consent: this.#consent, path, context })
      : { reply: decided };

    const ids = decided.map((calls) => calls.map(decisionId));
    const batchesOf = (all: typeof answered): Batch[] =>
      choices.map(({ index }, position) => ({
        choice: index,
        verdicts: (all[position] ?? []).map(({ call, decision, examined }, at) => ({
          id: ids[position]?.[at] ?? "",
          call,
          decision,
          examined,
        })),
      }));
    const journal = new Journal(services.decisions, originOf(exchange, policy, context), alerts);
    const audited = (batches: Batch[]): Batch[] => {
      for (const { verdicts } of batches) trace.gate.decided(verdicts, policy);
      return batches;
    };
    const own = batchesOf(answered);
    services.recorder?.record(conversation, { choices, unseenInput: reply.unseenInput }, { app, requestId: trace.id });
    if (afterwards) this.#afterwards.push(async () => journal.write(audited(batchesOf(await afterwards()))));
    else audited(own);

    const { batches, grant } = await this.#approver.approve(own, journal);
    const close = (released: boolean): void => {
      journal.end(batches, released, exchange.abandoned);
      if (!afterwards) journal.write(own);
    };
    if (expanded) this.#reportExpansions(expanded, batches);
    const settled = await settle(batches, {
      // No notice can follow an answer in JSON, so one that only the gateway can write must come at once.
      mayRetry:
        this.#retries < policy.maxRetries && !(hiding && conversation.structuredOutput && isConfirmable(batches)),
      untold: hiding && !conversation.structuredOutput ? this.#untold : undefined,
      write: (notice) => this.#consent.write(notice, context),
    });
    if (batches.every(({ verdicts }) => verdicts.some(({ decision }) => withholds(decision)))) await giveBack?.();
    if (context && settled.outcome.kind === "release")
      await this.#remember(choices, batches, context, planted).catch((error) => trace.crashed("label", error));
    if (settled.outcome.kind === "continue") this.#retries++;
    return { ...settled, grant, close };
  }

  async #remember(
    choices: readonly Choice[],
    batches: readonly Batch[],
    context: Context,
    planted: PlantedValues,
  ): Promise<void> {
    const { services, exchange, prepared } = this.setting;
    for (const [position, { text }] of choices.entries()) {
      const verdicts = batches[position]?.verdicts ?? [];
      if (verdicts.some(({ decision }) => withholds(decision))) continue;
      const calls = verdicts.flatMap(({ examined }) => examined?.profile ?? []);
      await new Returns(services.store, exchange).remember(await saidIn(text, calls, context, prepared.alerts.hits));
      await planted.remember(calls, context);
    }
  }

  #reportExpansions({ choices, ids }: Expanded, batches: readonly Batch[]): void {
    for (const [position, { calls }] of choices.entries()) {
      const blocked = batches[position]?.verdicts.some(({ decision }) => withholds(decision));
      for (const call of calls) {
        const variables = ids.get(call);
        const event = blocked ? "content_blocked" : "content_expanded";
        if (variables) this.setting.exchange.trace.gate.reference({ event, variables, tool: call.name });
      }
    }
  }

  async #record(reply: Reply, { notices }: Ending, withheld: readonly string[], expanded?: Expanded): Promise<void> {
    const { prepared, filter, transcribe, exchange, thinking } = this.setting;
    const deliveries = reply.choices.map(
      (choice, position): Delivery => ({
        choice,
        expanded: expanded?.choices[position] ?? choice,
        notice: notices.get(choice.index),
        withheld: position === 0 ? withheld : [],
        untold: this.#untold,
        rounds: this.past,
        reply,
        exposed: this.#context?.untrusted ?? true,
        filter,
        transcribe,
      }),
    );
    if (!prepared.hiding) return deliveries[0] && thinking?.record(deliveries[0]);
    const { references, ledger, preceding } = prepared.hiding;
    const writes = deliveries.map((delivery) => {
      const { record, copies } = recordOf(delivery, references);
      return ledger.write(preceding, copies, record);
    });
    try {
      await Promise.all(writes);
    } catch (error) {
      // A turn from before any hidden text is harmless without its record.
      if (references.hidesText || !(error instanceof GatewayError)) throw error;
      exchange.trace.degraded(error);
    }
  }
}

function ownOutcome({ choices }: Reply, results: readonly string[], notice?: string): Outcome {
  if (notice === undefined) return { kind: "continue", results };
  return { kind: "release", ending: { notices: new Map(choices.map(({ index }) => [index, notice])) } };
}

function isConfirmable(batches: readonly Batch[]): boolean {
  return batches.some(({ verdicts }) => verdicts.some(({ decision }) => withholds(decision) && decision.confirmable));
}
