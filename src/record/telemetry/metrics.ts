import { Counter, Gauge, Histogram, type Registry } from "prom-client";
import { REVIEW_FAILURES } from "../../gate/decision.js";
import type { NamedPolicy } from "../../policy/policy.js";
import { VERDICTS } from "../../policy/schema.js";
import { EVICTED, type StoreState } from "../../store/store.js";
import { detached } from "../../text/cache.js";
import { LABELS } from "../decisions/types.js";
import { SIGHTS } from "../sight/sight.js";
import { OUTCOMES } from "./traced-request.js";
import { REJECTIONS, SCORED_LABELS, TRAFFIC } from "./traffic-label.js";

export const MAX_TOOL_LABELS = 200;

const ADDED_BUCKETS = [0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5];
const SCAN_BUCKETS = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 30];
const SCORE_BUCKETS = [0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99];
const UPSTREAM_BUCKETS = [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 600];

const UPSTREAM_FAULTS = [
  "http_429",
  "http_4xx",
  "http_5xx",
  "error_in_reply",
  "unreachable",
  "timeout",
  "invalid_reply",
  "truncated",
];
const APPROVAL_EVENTS = ["requested", "released", "denied", "unanswered", "expired", "abandoned", "webhook_failed"];

const PLAIN_NAME = /^[\w.:-]{1,128}$/;

export type Metrics = ReturnType<typeof createMetrics>;

export function createMetrics(registry: Registry, apps: readonly NamedPolicy[], store: () => StoreState) {
  const registers = [registry];
  const counter = <Label extends string>(name: string, help: string, ...labelNames: Label[]): Counter<Label> =>
    new Counter({ name: `firebreak_${name}_total`, help, labelNames, registers });
  const ofApp = <Label extends string>(name: string, help: string, ...labelNames: Label[]) =>
    counter<Label | "app" | "traffic">(name, help, "app", ...labelNames, "traffic");
  const histogram = (name: string, help: string, buckets: number[]): Histogram<"traffic"> =>
    new Histogram({ name: `firebreak_${name}`, help, buckets, labelNames: ["traffic"], registers });

  const metrics = {
    toolLabel: boundedLabel(MAX_TOOL_LABELS),
    requests: ofApp("requests", "Requests on the traffic port.", "route", "status"),
    inspected: ofApp("inspected_requests", "Requests whose conversation was read and labelled."),
    sight: ofApp("request_sight", "Inspected requests, by whether they show tools, none, or actions as text.", "sight"),
    withoutUntrusted: ofApp(
      "requests_without_untrusted_text",
      "Inspected requests in which no untrusted text was found.",
    ),
    decisions: ofApp("decisions", "Decisions on tool calls.", "action", "rule", "tool", "enforced"),
    outcomes: ofApp("request_outcomes", "What became of each inspected request.", "label", "outcome"),
    dropped: counter("decisions_dropped", "Decisions that were not stored for review."),
    evicted: counter("store_evictions", "Records that went before their time, to make room.", "kind"),
    storeFull: new Gauge({
      name: "firebreak_store_disk_full",
      help: "Above 0 while the disk takes no writes, and new records are in memory alone.",
      registers,
      collect() {
        this.set(Number(store().full));
      },
    }),
    rejectedLabels: counter("rejected_labels", "Traffic labels that were ignored.", "reason"),
    feedback: ofApp("feedback", "Verdicts that operators gave.", "decision", "label"),
    withdrawnFeedback: ofApp("feedback_withdrawn", "Verdicts that operators replaced.", "decision", "label"),
    approvals: ofApp("approvals", "Steps in the life of an approval.", "event"),
    reviews: ofApp("reviews", "Blind reviews of a reply, by their verdict or why they had none.", "outcome"),
    reviewTime: histogram("review_seconds", "Time of one review, the model's test included.", UPSTREAM_BUCKETS),
    lifted: ofApp("lifted_blocks", "Blocks that a review or the user lifted.", "by", "rule"),
    retries: ofApp("retries", "Times that the model was asked again after a blocked call."),
    errors: ofApp("errors", "Errors that the gateway itself answered with.", "code"),
    wouldRefuse: ofApp("would_refuse", "Requests that only monitor mode let through unchecked.", "route", "code"),
    resent: counter("upstream_resends", "Requests sent again because the upstream closed a kept connection."),
    crashes: counter("internal_errors", "Unexpected failures within the gateway.", "stage"),
    upstreamErrors: counter("upstream_errors", "Upstream requests that failed.", "reason"),
    tokens: ofApp("tokens", "Tokens as the upstream reported them, inner calls included.", "direction"),
    innerTokens: ofApp(
      "inner_tokens",
      "The part of those tokens that references and reviews cost.",
      "model",
      "direction",
    ),
    references: ofApp("reference_events", "Steps in the life of hidden text.", "event"),
    images: ofApp("answer_images", "Images in answers whose URL would carry data out.", "enforced"),
    added: histogram("added_latency_seconds", "Time on an inspected request, less the upstream's.", ADDED_BUCKETS),
    upstream: histogram(
      "upstream_latency_seconds",
      "From forwarding an inspected request to its whole reply.",
      UPSTREAM_BUCKETS,
    ),
    hits: ofApp("sentinel_hits", "New hits of the sentinel.", "level", "action", "channel", "category", "enforced"),
    unread: counter("sentinel_unread", "Close sentences that the strong model had no budget for."),
    scanFailures: counter("sentinel_failures", "Scans that gave no verdict.", "reason"),
    scanTime: histogram("sentinel_scan_seconds", "Time of one scan, the queue and the judge included.", SCAN_BUCKETS),
    scores: histogram("sentinel_score", "The highest score in each new text.", SCORE_BUCKETS),
    reloads: counter("policy_reloads", "Policy reloads that took effect."),
    reloadFailures: counter("policy_reload_failures", "Policy reloads that failed and kept the last good policy."),
    reloadOk: new Gauge({
      name: "firebreak_policy_last_reload_successful",
      help: "0 while the last reload of any policy has failed.",
      registers,
    }),
    policy: new Gauge({
      name: "firebreak_policy_info",
      help: "The policy in force for each app.",
      labelNames: ["app", "name", "hash", "mode"],
      registers,
      collect() {
        this.reset();
        for (const app of apps) {
          const { name, hash, mode } = app.policy();
          this.set({ app: app.name, name, hash, mode }, 1);
        }
      },
    }),
  };
  metrics.reloadOk.set(1);
  return metrics;
}

/** `rate` and `increase` miss the step with which a series appears, so those that rates and alerts rest on start at 0. */
export function startAtZero(metrics: Metrics, apps: readonly NamedPolicy[]): void {
  const app = apps.map(({ name }) => name);
  const verdicts = { app, traffic: TRAFFIC, decision: ["allowed", "restricted"], label: LABELS };
  zero(metrics.outcomes, { app, traffic: ["live"], label: ["none"], outcome: OUTCOMES });
  zero(metrics.outcomes, { app, traffic: ["replay"], label: SCORED_LABELS, outcome: OUTCOMES });
  zero(metrics.feedback, verdicts);
  zero(metrics.withdrawnFeedback, verdicts);
  zero(metrics.approvals, { app, traffic: TRAFFIC, event: APPROVAL_EVENTS });
  zero(metrics.reviews, { app, traffic: TRAFFIC, outcome: [...VERDICTS, ...REVIEW_FAILURES] });
  zero(metrics.innerTokens, { app, traffic: TRAFFIC, model: ["review"], direction: ["input", "output"] });
  zero(metrics.tokens, { app, traffic: TRAFFIC, direction: ["input", "output"] });
  zero(metrics.inspected, { app, traffic: TRAFFIC });
  zero(metrics.sight, { app, traffic: TRAFFIC, sight: SIGHTS });
  zero(metrics.wouldRefuse, { app, traffic: TRAFFIC, route: ["refused"], code: ["route_not_allowed"] });
  zero(metrics.errors, { app, traffic: TRAFFIC, code: ["store_unavailable"] });
  zero(metrics.crashes, { stage: ["request", "label", "scan", "examine", "decide", "review"] });
  zero(metrics.evicted, { kind: EVICTED });
  zero(metrics.rejectedLabels, { reason: REJECTIONS });
  zero(metrics.scanFailures, { reason: ["overloaded", "failed", "judge"] });
  zero(metrics.upstreamErrors, { reason: UPSTREAM_FAULTS });
  for (const traffic of TRAFFIC) {
    for (const histogram of [metrics.added, metrics.upstream, metrics.scores, metrics.reviewTime])
      histogram.zero({ traffic });
  }
}

function zero(counter: Counter, values: Record<string, readonly string[]>): void {
  let series: Record<string, string>[] = [{}];
  for (const [name, each] of Object.entries(values)) {
    series = series.flatMap((labels) => each.map((value) => ({ ...labels, [name]: value })));
  }
  for (const labels of series) counter.inc(labels, 0);
}

/** For label values that come from traffic: the first `limit` plain names stand, and all the rest are `other`. */
function boundedLabel(limit: number): (value: string) => string {
  const seen = new Map<string, string>();
  return (value) => {
    const known = seen.get(value);
    if (known) return known;
    if (seen.size >= limit || !PLAIN_NAME.test(value)) return "other";
    const name = detached(value);
    seen.set(name, name);
    return name;
  };
}
