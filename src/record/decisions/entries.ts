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
import { allowTargets, allowToolText } from "./allow-lines.js";
import { callExcerpt, hitExcerpt } from "./excerpt.js";
import { type Excerpt, type ExcerptLevel, FORMAT_VERSION, type StoredDecision } from "./types.js";

const MAX_NAME = 128;
/** Of one request. */
const MAX_FLAGGED_TEXTS = 20;

interface Request {
  readonly requestId: string;
  readonly app: string;
  readonly policy: Policy;
  /** Undefined when labelling failed. */
  readonly context: Context | undefined;
  /** Default: `live`. */
  readonly traffic?: string;
}

export interface DecidedCalls extends Request {
  readonly calls: readonly ToolCall[];
  /** One for each call, in order. */
  readonly verdicts: readonly { readonly id: string; readonly decision: Decision; readonly examined?: ExaminedCall }[];
  /** With these, an exported test has the sentinel's hits. */
  readonly alerts?: Alerts;
}

export interface ScreenedRequest extends Request {
  /** All that was scanned, with hits or not. */
  readonly screened: readonly ScreenedText[];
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

function stored({ requestId, app, policy, traffic = "live" }: Request, time: string, details: Details): StoredDecision {
  const { name, hash } = policy;
  return Object.assign(
    { version: FORMAT_VERSION, time, requestId, app, traffic, policy: name, policyHash: hash } as const,
    details,
  );
}

export function callEntries(batch: DecidedCalls, time: string, level: ExcerptLevel, attempt: Attempt): Entry[] {
  const { context, calls, policy } = batch;
  return batch.verdicts.map(({ id, decision, examined }, index) => {
    const call = calls[index];
    const { tool, effect, action, rule, review, liftedBy } = decision;
    const base = {
      id,
      kind: "call",
      tool: inert(tool, MAX_NAME),
      effect,
      action,
      rule,
      review,
      liftedBy,
    } as const;
    const excerpt =
      call && context && level !== "none"
        ? attempt(() => callExcerpt({ ...batch, context, call, id, decision, examined }, level))
        : undefined;
    if (decision.action === "allow") {
      const enforced = policy.mode === "enforce";
      return {
        decision: stored(
          batch,
          time,
          Object.assign(base, { enforced, alsoMatched: [], findings: decision.findings ?? [], allow: [] }),
        ),
        excerpt,
      };
    }
    const { enforced, alsoMatched, message, remedy, findings } = decision;
    const allow = (examined && attempt(() => allowTargets(id, decision, examined))) ?? [];
    const isStopped = review && policy.rules.some((each) => each.id === rule && each.action === "review");
    const stoppedBy = isStopped ? "review" : undefined;
    return {
      decision: stored(batch, time, { ...base, enforced, stoppedBy, alsoMatched, message, remedy, findings, allow }),
      excerpt,
    };
  });
}

/** Clients send their history again and again, so an old hit is a decision only when it refuses this request. */
export function decisiveTexts({ policy, screened }: ScreenedRequest): ScreenedText[] {
  const refuses = policy.sentinel.action === "block" && policy.mode === "enforce";
  return screened
    .filter((each) => (each.fresh || refuses) && !isRemembered(each) && isPoisoned(each))
    .slice(-MAX_FLAGGED_TEXTS);
}

export function hitEntries(request: ScreenedRequest, time: string, level: ExcerptLevel, attempt: Attempt): Entry[] {
  const { policy, context } = request;
  const { action } = policy.sentinel;
  if (action === "off") return [];
  return request.screened.map((text) => {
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
