import { Counter, Gauge, Histogram, type Registry } from "prom-client";
import type { App } from "../gateway/routing/settings.js";
import { boundedLabel } from "./bounded-label.js";

export const MAX_TOOL_LABELS = 200;

const ADDED_BUCKETS = [0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5];
const SCAN_BUCKETS = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 30];
const SCORE_BUCKETS = [0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99];
const UPSTREAM_BUCKETS = [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 600];

export type Metrics = ReturnType<typeof createMetrics>;

export function createMetrics(registry: Registry, apps: readonly App[]) {
  const registers = [registry];
  const counter = <Label extends string>(name: string, help: string, ...labelNames: Label[]): Counter<Label> =>
    new Counter({ name: `firebreak_${name}_total`, help, labelNames, registers });
  const seconds = (name: string, help: string, buckets: number[]): Histogram =>
    new Histogram({ name: `firebreak_${name}_seconds`, help, buckets, registers });

  const metrics = {
    toolLabel: boundedLabel(MAX_TOOL_LABELS),
    requests: counter("requests", "Requests on the traffic port.", "app", "route", "status"),
    inspected: counter("inspected_requests", "Requests whose conversation was read and labelled.", "app"),
    blind: counter(
      "requests_without_untrusted_text",
      "Inspected requests in which no untrusted text was found.",
      "app",
    ),
    decisions: counter("decisions", "Decisions on tool calls.", "app", "action", "rule", "tool", "enforced"),
    retries: counter("retries", "Times that the model was asked again after a blocked call.", "app"),
    errors: counter("errors", "Errors that the gateway itself answered with.", "app", "code"),
    crashes: counter("internal_errors", "Unexpected failures within the gateway.", "stage"),
    upstreamErrors: counter("upstream_errors", "Upstream requests that failed.", "reason"),
    tokens: counter("tokens", "Tokens as the upstream reported them, inner calls included.", "app", "direction"),
    innerTokens: counter("inner_tokens", "The part of those tokens that references cost.", "app", "model", "direction"),
    references: counter("reference_events", "Steps in the life of hidden text.", "app", "event"),
    images: counter("answer_images", "Images in answers whose URL would carry data out.", "app", "enforced"),
    added: seconds("added_latency", "Time on an inspected request, less the upstream's.", ADDED_BUCKETS),
    upstream: seconds("upstream_latency", "From forwarding an inspected request to its whole reply.", UPSTREAM_BUCKETS),
    hits: counter(
      "sentinel_hits",
      "New hits of the sentinel.",
      "app",
      "level",
      "action",
      "channel",
      "category",
      "enforced",
    ),
    unread: counter("sentinel_unread", "Candidates that the strong model had no budget for."),
    scanFailures: counter("sentinel_failures", "Scans that gave no verdict.", "reason"),
    scanTime: seconds("sentinel_scan", "Time of one scan, the queue and the judge included.", SCAN_BUCKETS),
    scores: new Histogram({
      name: "firebreak_sentinel_score",
      help: "The highest score in each new text.",
      buckets: SCORE_BUCKETS,
      registers,
    }),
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
