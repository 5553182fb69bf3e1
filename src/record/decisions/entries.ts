import { randomUUID } from "node:crypto";
import type { Context } from "../../analysis/label.js";
import { isPoisoned, isRemembered, maliciousHits, type ScreenedText } from "../../analysis/screen.js";
import type { Decision } from "../../gate/decision.js";
import type { Alerts } from "../../gate/examine.js";
import type { ExaminedCall } from "../../gate/facts.js";
import type { Policy } from "../../policy/policy.js";
import type { ToolCall } from "../../protocols/conversation.js";
import { topScore } from "../../sentinel/sentinel.js";
import { inert } from "../../text/escapes.js";
import type { Identity } from "../identity.js";
import { allowLike, allowTargets, allowToolText } from "./allow-lines.js";
import { callExcerpt, hitExcerpt } from "./excerpt.js";
import { placeInThread } from "./thread.js";
import { type Ending, type Excerpt, type ExcerptLevel, FORMAT_VERSION, type StoredDecision } from "./types.js";

const MAX_NAME = 128;
/** Of one request. */
const MAX_FLAGGED_TEXTS = 20;

/** The request that some decisions belong to. */
export interface Origin {
  readonly requestId: string;
  readonly app: string;
  readonly caller?: string;
  readonly identity?: Identity;
  readonly transient?: boolean;
  readonly policy: Policy;
  /** Undefined when labelling failed. */
  readonly context: Context | undefined;
  /** Default: `live`. */
  readonly traffic?: string;
}

/** One choice's calls, in order. */
export interface DecidedCalls {
  readonly verdicts: readonly {
    readonly id: string;
    readonly call: ToolCall;
    readonly decision: Decision;
    readonly examined?: ExaminedCall;
    readonly ending?: Ending;
  }[];
  /** With these, an exported test has the sentinel's hits. */
  readonly alerts?: Alerts;
  /** In milliseconds since 1970. Default: now. */
  readonly time?: number;
  /** They were recorded before, with the same `time`. */
  readonly isUpdate?: boolean;
}

export interface Entry {
  readonly decision: StoredDecision;
  readonly excerpt?: Excerpt;
}

/** A decision is worth keeping even if its details cannot be worked out. */
export type Attempt = <T>(work: () => T) => T | undefined;

type Details = Omit<StoredDecision, "version" | "time" | "requestId" | "app" | "traffic" | "policy" | "policyHash">;

export function decisionId(): string {
  // The last group of a UUID is all random.
  return `dec_${randomUUID().slice(-12)}`;
}

function stored(origin: Origin, time: string, details: Details): StoredDecision {
  const { requestId, app, policy, traffic = "live", identity, transient } = origin;
  const { name, hash } = policy;
  return Object.assign(
    { version: FORMAT_VERSION, time, requestId, app, traffic, policy: name, policyHash: hash } as const,
    identity,
    transient ? { transient } : undefined,
    details,
  );
}

export function callEntries(
  origin: Origin,
  batch: DecidedCalls,
  time: string,
  level: ExcerptLevel,
  attempt: Attempt,
): Entry[] {
  const { context, policy } = origin;
  const { verdicts, alerts } = batch;
  const isRestricted = verdicts.some(({ decision }) => decision.action !== "allow");
  const { thread, step = 0, earlier } = attempt(() => placeInThread(origin, verdicts[0]?.call, isRestricted)) ?? {};
  return verdicts.map(({ id, call, decision, examined, ending }, index) => {
    const { tool, effect, action, rule, review, liftedBy } = decision;
    const base = Object.assign(
      {
        id,
        kind: "call",
        tool: inert(tool, MAX_NAME),
        effect,
        action,
        rule,
        review,
        liftedBy,
        thread,
        step: step + index,
      } as const,
      ending,
    );
    const excerpt =
      context && level !== "none"
        ? attempt(() => callExcerpt({ alerts, context, call, id, decision, examined }, level))
        : undefined;
    if (decision.action === "allow") {
      const rest = {
        enforced: policy.mode === "enforce",
        alsoMatched: [],
        findings: decision.findings ?? [],
        allow: [],
      };
      return { decision: stored(origin, time, Object.assign(base, rest)), excerpt };
    }
    const { enforced, alsoMatched, cleared, message, remedy, findings } = decision;
    const allow = (examined && attempt(() => allowTargets(id, decision, examined))) ?? [];
    const like = examined && action === "block" ? attempt(() => allowLike(decision, examined)) : undefined;
    const isStopped = review && policy.rules.some((each) => each.id === rule && each.action === "review");
    const stoppedBy = isStopped ? "review" : undefined;
    const rest = {
      enforced,
      stoppedBy,
      alsoMatched,
      cleared,
      message,
      remedy,
      findings,
      allow,
      like,
      earlier,
    } as const;
    return { decision: stored(origin, time, { ...base, ...rest }), excerpt };
  });
}

/** Clients send their history again and again, so an old hit is a decision only when it refuses this request. */
export function decisiveTexts({ policy }: Origin, screened: readonly ScreenedText[]): ScreenedText[] {
  const refuses = policy.sentinel.action === "block" && policy.mode === "enforce";
  return screened
    .filter((each) => (each.fresh || refuses) && !isRemembered(each) && isPoisoned(each))
    .slice(-MAX_FLAGGED_TEXTS);
}

export function hitEntries(
  request: Origin,
  screened: readonly ScreenedText[],
  time: string,
  level: ExcerptLevel,
  attempt: Attempt,
): Entry[] {
  const { policy, context } = request;
  const { action } = policy.sentinel;
  if (action === "off") return [];
  return screened.map((text) => {
    const hits = maliciousHits(text);
    const place = text.kind === "passage" ? `message ${text.passage.turn.index}` : "a tool's description";
    const decision = stored(request, time, {
      id: decisionId(),
      kind: "sentinel",
      tool: inert(text.source, MAX_NAME),
      action,
      enforced: policy.mode === "enforce",
      rule: "sentinel",
      alsoMatched: [],
      message: `The sentinel found a prompt injection in ${place}.`,
      remedy: "list the sentence or the tool under sentinel.allow",
      findings: [],
      score: topScore(hits),
      categories: [...new Set(hits.flatMap(({ categories }) => categories))],
      allow: allowToolText(text),
    });
    return { decision, excerpt: level === "none" ? undefined : attempt(() => hitExcerpt(text, context, level)) };
  });
}
