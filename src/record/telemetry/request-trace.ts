import { randomUUID } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { GatewayError } from "../../errors.js";
import { inert } from "../../text/escapes.js";
import type { Identity } from "../identity.js";
import type { SightWatch } from "../sight/watch.js";
import { CostTrace } from "./cost-trace.js";
import { GateTrace } from "./gate-trace.js";
import type { Metrics } from "./metrics.js";
import { SentinelTrace } from "./sentinel-trace.js";
import { graver, type RequestOutcome, type TracedRequest } from "./traced-request.js";
import { checkLabel, LABEL_HEADER, type Traffic, type TrafficLabel } from "./traffic-label.js";

const MAX_REASON = 300;

const TRACEPARENT = /^(?!ff)([0-9a-f]{2})-(?!0{32})([0-9a-f]{32})-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}(-|$)/;

/** Turns one request's outcome and failures into metrics and log lines. Its parts do so for the stages. */
export class RequestTrace implements TracedRequest {
  readonly id = randomUUID();
  readonly cost: CostTrace;
  readonly gate: GateTrace;
  readonly sentinel: SentinelTrace;
  /** Set once the request is admitted. */
  app = "none";
  identity: Identity = {};
  private isDegraded = false;
  private truth?: TrafficLabel;
  private outcome: RequestOutcome = "passed";

  constructor(
    private readonly route: string,
    private readonly metrics: Metrics,
    public logger: Logger,
    recordedHits: LRUCache<string, true>,
    watch: SightWatch,
    private readonly adminToken?: string,
  ) {
    this.cost = new CostTrace(this, metrics);
    this.gate = new GateTrace(this, metrics, watch);
    this.sentinel = new SentinelTrace(this, metrics, recordedHits, (cause) => this.crashed("scan", cause));
  }

  get traffic(): Traffic {
    return this.truth ? "replay" : "live";
  }

  /** Takes the trace id and the signed label from the request's headers. Call it before anything is counted. */
  label({ traceparent, [LABEL_HEADER]: signed }: IncomingHttpHeaders): void {
    const traceId = traceIdOf(traceparent);
    if (traceId) this.logger = this.logger.child({ trace_id: traceId });
    if (signed === undefined) return;
    const checked = checkLabel(String(signed), this.adminToken);
    if ("rejected" in checked) {
      this.metrics.rejectedLabels.inc({ reason: checked.rejected });
      return;
    }
    this.truth = checked.label;
    this.logger = this.logger.child({ traffic: this.traffic, traffic_label: this.truth });
  }

  /** From here on, each log line names the user and the conversation. */
  identify(identity: Identity): void {
    this.identity = identity;
    if (identity.user || identity.conversation) this.logger = this.logger.child(identity);
  }

  met(outcome: RequestOutcome): void {
    this.outcome = graver(this.outcome, outcome);
  }

  upstreamAnswered(status: number): void {
    if (status < 400) return;
    const reason = status === 429 ? "http_429" : status < 500 ? "http_4xx" : "http_5xx";
    this.metrics.upstreamErrors.inc({ reason });
  }

  /** Logs the code alone: a message may quote the request. */
  failed({ code, status }: GatewayError): void {
    this.metrics.errors.inc({ app: this.app, code, traffic: this.traffic });
    if (code.startsWith("upstream_")) this.metrics.upstreamErrors.inc({ reason: code.slice("upstream_".length) });
    if (code === "prompt_injection_detected" && this.outcome === "blocked") this.countOutcome();
    // These have audit lines of their own.
    if (code === "tool_call_blocked" || code === "prompt_injection_detected" || code === "hosted_tool_refused") return;
    this.logger.warn(
      { event: "error", request_id: this.id, app: this.app, route: this.route, code, status },
      "request failed",
    );
  }

  /** Monitor mode goes on where enforcing would answer with `error`. Its message names at most a path or a key. */
  wouldRefuse({ code, status, message }: GatewayError): void {
    const { app, route, traffic } = this;
    this.metrics.wouldRefuse.inc({ app, route, code, traffic });
    this.logger.warn(
      { event: "would_refuse", request_id: this.id, app, route, code, status, reason: inert(message, MAX_REASON) },
      "forwarded in monitor mode; enforcing would refuse it",
    );
  }

  resent(): void {
    this.metrics.resent.inc();
  }

  /** Something failed, and the request goes on without it. That counts once for each request. */
  degraded({ code }: GatewayError): void {
    if (this.isDegraded) return;
    this.isDegraded = true;
    this.metrics.errors.inc({ app: this.app, code, traffic: this.traffic });
    this.logger.warn({ event: "degraded", request_id: this.id, app: this.app, code }, "going on without the store");
  }

  thinkingDropped(): void {
    this.logger.warn(
      { event: "thinking_dropped", request_id: this.id, app: this.app },
      "going on without earlier thinking, which the provider refused",
    );
  }

  /** For a promise's `catch`, where the request can go on without the store. */
  readonly withoutStore = (error: unknown): undefined => {
    if (!(error instanceof GatewayError)) throw error;
    this.degraded(error);
  };

  /** Logs where it happened, but not the error's message, which may quote the request. */
  crashed(stage: "request" | "label" | "scan" | "examine" | "decide" | "review", cause: unknown): void {
    const { name, message, stack = "" } = cause instanceof Error ? cause : new Error();
    const frames = stack.replace(message, "").split("\n").slice(1);
    this.metrics.crashes.inc({ stage });
    this.logger.error(
      { event: "internal_error", request_id: this.id, stage, error: name, stack: frames.map((frame) => frame.trim()) },
      "internal error",
    );
  }

  closed(status: number): void {
    this.metrics.requests.inc({ app: this.app, route: this.route, status, traffic: this.traffic });
  }

  /** Once the request is answered, and all its calls are decided. */
  countOutcome(): void {
    const { app, truth: label = "none", outcome, traffic } = this;
    if (label !== "unscored") this.metrics.outcomes.inc({ app, label, outcome, traffic });
  }
}

/** The trace id of a valid `traceparent` (W3C Trace Context, 3.2). Only later versions may have more fields. */
export function traceIdOf(header: string | string[] | undefined): string | undefined {
  if (typeof header !== "string") return undefined;
  const [, version, id, more] = TRACEPARENT.exec(header) ?? [];
  return version === "00" && more ? undefined : id;
}
