import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { GatewayError } from "../../errors.js";
import type { Refusal } from "../../gate/notice.js";
import type { ToolCall } from "../../protocols/conversation.js";
import { tryParseJson } from "../../protocols/json-parse.js";
import { isObject } from "../../protocols/json-shape.js";
import type { ApprovalEvent } from "../../record/telemetry/gate-trace.js";
import { type Question, type Records, type Standing, type Ticket, untilExpiry } from "./records.js";
import type { HeldCall, Hold, Ruling } from "./types.js";
import type { Webhook } from "./webhook.js";

/** An approver must see all of a call, so a longer one is refused and never cut. */
const MAX_CALL_CHARACTERS = 100_000;
const POLL_MS = 250;
/** How often a wait is shown in the store, and for how long. */
const [SHOW_EVERY_MS, SHOW_FOR_MS] = [2000, 6000];

const MAX_DEPTH = 128;
/** Every string and number of a valid JSON text. On a string that never closes it would take quadratic time. */
const SCALAR = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

interface Means {
  readonly records: Records;
  readonly webhook?: Webhook;
  readonly closing: AbortSignal;
}

interface Entry extends HeldCall {
  readonly binding: string;
  ticket?: Ticket;
  standing?: Standing;
}

type Refused = Extract<Ruling, { kind: "refused" }>;

/** One reply's wait for its approvals. */
export class Holding {
  readonly #user = randomUUID();
  #entries: readonly Entry[] = [];
  #shownAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly hold: Hold,
    private readonly means: Means,
  ) {}

  async run(): Promise<Ruling> {
    const refusal = await this.#obtain().catch((error: unknown) => {
      if (error instanceof GatewayError) return refused("unavailable");
      throw error;
    });
    if (this.#shownAt > 0) await this.means.records.showWaiting(this.#tickets, 0).catch(() => undefined);
    if (!refusal) {
      return { kind: "granted", confirm: () => this.#reportAll("released"), giveBack: () => this.#end("abandoned") };
    }
    await this.#end(this.hold.signal.aborted ? "abandoned" : refusal.why);
    return refusal;
  }

  /** Gives nothing once it has taken every grant. */
  async #obtain(): Promise<Refused | undefined> {
    const { records, closing } = this.means;
    const { calls, caller, signal, waitMs } = this.hold;
    const long = calls.find(({ call }) => call.name.length + call.arguments.length > MAX_CALL_CHARACTERS);
    if (long) return refused("too_large", long);
    const bindings = bindingsOf(
      caller,
      calls.map(({ call }) => call),
    );
    this.#entries = calls.map((held, index) => ({ ...held, binding: bindings[index] as string }));

    for (const entry of this.#entries) entry.ticket = await records.find(entry.binding);
    // No one is asked about a batch that already cannot pass.
    const early = (await this.#obstacle()) ?? (await this.#ask());
    if (early) return early;

    const deadline = performance.now() + waitMs;
    while (!signal.aborted) {
      const obstacle = await this.#obstacle();
      if (obstacle) return obstacle;
      const open = this.#entries.find(({ standing }) => standing?.state !== "approved");
      if (!open) return (await records.use(this.#tickets, this.#user)) ? undefined : refused("already_used");
      const left = deadline - performance.now();
      if (left <= 0 || closing.aborted) return refused("unanswered", open);
      if (performance.now() - this.#shownAt > SHOW_EVERY_MS) await this.#show(this.#tickets);
      await sleep(Math.min(left, POLL_MS));
    }
    return refused("unanswered");
  }

  /** Reads where each approval stands, and gives what no wait can mend. */
  async #obstacle(): Promise<Refused | undefined> {
    for (const entry of this.#entries) {
      if (!entry.ticket) continue;
      entry.standing = await this.means.records.standing(entry.ticket.id);
      if (entry.standing.state === "denied") return refused("denied", entry);
      if (entry.standing.state === "used") return refused("already_used", entry);
      if (untilExpiry(entry.ticket) <= 0) return refused("expired", entry);
    }
    return undefined;
  }

  async #ask(): Promise<Refused | undefined> {
    const { records, webhook } = this.means;
    for (const entry of this.#entries.filter(({ ticket }) => !ticket)) {
      const question = questionOf(entry, this.hold);
      // First, so that no approver finds a new call that nobody seems to wait for.
      if (this.hold.waitMs > 0) await records.showWaiting([question], SHOW_FOR_MS);
      entry.ticket = await records.open(question, entry.binding, this.hold);
      if (!entry.ticket) return refused("too_many", entry);
      if (entry.ticket.id !== question.id) continue;
      this.#report("requested", entry);
      webhook?.send(question, (delivered) => this.#report(delivered ? "webhook_delivered" : "webhook_failed", entry));
    }
    return undefined;
  }

  async #show(tickets: readonly Ticket[]): Promise<void> {
    this.#shownAt = performance.now();
    await this.means.records.showWaiting(tickets, SHOW_FOR_MS);
  }

  async #end(event: ApprovalEvent["event"]): Promise<void> {
    const granted = this.#entries.every(({ standing }) => standing?.state === "approved");
    // A grant that cannot be given back stays used, which is the safe side.
    if (granted) await this.means.records.giveBack(this.#tickets, this.#user).catch(() => undefined);
    this.#reportAll(event);
  }

  get #tickets(): Ticket[] {
    return this.#entries.flatMap(({ ticket }) => ticket ?? []);
  }

  #reportAll(event: ApprovalEvent["event"]): void {
    for (const [index, held] of this.hold.calls.entries()) this.#report(event, this.#entries[index] ?? held);
  }

  #report(
    event: ApprovalEvent["event"],
    { call, decision, decisionId, ticket, standing }: Omit<Entry, "binding">,
  ): void {
    this.hold.report({
      event,
      id: ticket?.id,
      decisionId,
      rule: decision.rule,
      tool: call.name,
      by: event === "released" || event === standing?.state ? standing?.decidedBy : undefined,
    });
  }
}

function refused(why: Refusal, held?: HeldCall): Refused {
  return { kind: "refused", why, decisionId: held?.decisionId };
}

function questionOf({ call, decision, decisionId }: HeldCall, { app, requestId, expiresMs, identity }: Hold): Question {
  const { rule, message, findings } = decision;
  const createdAt = Date.now();
  return {
    id: `apr_${randomUUID().replaceAll("-", "")}`,
    decisionId,
    requestId,
    app,
    ...identity,
    tool: call.name,
    arguments: call.arguments,
    rule,
    message,
    findings,
    createdAt,
    expiresAt: createdAt + expiresMs,
  };
}

/**
 * For each call, the key that ties an approval to this caller, tool and arguments. Equal calls in one reply get
 * different keys.
 */
export function bindingsOf(caller: string, calls: readonly ToolCall[]): string[] {
  const seen = new Map<string, number>();
  return calls.map((call) => {
    const text = JSON.stringify([caller, call.name, call.format, canonicalArguments(call)]);
    const earlier = seen.get(text) ?? 0;
    seen.set(text, earlier + 1);
    return `${earlier}:${text}`;
  });
}

/** Only spacing, escapes and the order of keys are left out. Whatever parsers may read differently stays as written. */
function canonicalArguments({ format, arguments: written }: ToolCall): unknown {
  if (format === "text" || tryParseJson(written, MAX_DEPTH) === undefined) return { written };
  // Numbers become marked strings, since two large ids can round to one double.
  const marked = written.replace(SCALAR, (token) => (token.startsWith('"') ? `"s${token.slice(1)}` : `"n${token}"`));
  return { parsed: JSON.parse(marked, sortKeys) };
}

function sortKeys(_key: string, value: unknown): unknown {
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
