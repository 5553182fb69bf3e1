import { randomUUID } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import type { Counter } from "prom-client";
import type { ApprovalEvent } from "../approvals/types.js";
import type { GatewayError } from "../errors.js";
import { type Decision, withholds } from "../gate/decision.js";
import { inert } from "../gate/inert.js";
import type { Policy } from "../policy/policy.js";
import type { ReplyEvent, Usage } from "../protocols/protocol.js";
import type { ReferenceEvent } from "../references/events.js";
import { audit, MAX_NAME } from "./audit.js";
import type { Metrics } from "./metrics.js";
import { graver, outcomeOfDecision, type RequestOutcome } from "./outcome.js";
import { SentinelTrace } from "./sentinel-trace.js";
import { traceIdOf } from "./trace-id.js";
import { checkLabel, LABEL_HEADER, type Traffic, type TrafficLabel } from "./traffic-label.js";

const MAX_IDS = 100;

/** Turns what happens to one request into metrics and log lines. */
export class RequestTrace {
  readonly id = randomUUID();
  readonly sentinel: SentinelTrace;
  /** Set once the request is admitted. */
  app = "none";
  private truth?: TrafficLabel;
  private outcome: RequestOutcome = "passed";
  private receivedAt = 0;
  private forwardedAt = 0;
  private upstreamMs = 0;
  private waiting = 0;

  constructor(
    private readonly route: string,
    private readonly metrics: Metrics,
    public logger: Logger,
    recordedHits: LRUCache<string, true>,
    private readonly adminToken?: string,
  ) {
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

  met(outcome: RequestOutcome): void {
    this.outcome = graver(this.outcome, outcome);
  }

  approval({ event, id, decisionId, rule, tool, by }: ApprovalEvent): void {
    this.metrics.approvals.inc({ app: this.app, event, traffic: this.traffic });
    this.logger.info(
      {
        event: `approval_${event}`,
        request_id: this.id,
        app: this.app,
        approval_id: id,
        decision_id: decisionId,
        rule,
        tool: inert(tool, MAX_NAME),
        by: by && inert(by, MAX_NAME),
      },
      `approval ${event}`,
    );
  }

  /** The whole body is here. A slow upload is not the gateway's latency. */
  received(): void {
    this.receivedAt = performance.now();
  }

  labelled(foundUntrusted: boolean): void {
    this.metrics.inspected.inc({ app: this.app, traffic: this.traffic });
    if (!foundUntrusted) this.metrics.blind.inc({ app: this.app, traffic: this.traffic });
  }

  forwarded(): void {
    this.forwardedAt = performance.now();
  }

  upstreamAnswered(status: number): void {
    if (status < 400) return;
    const reason = status === 429 ? "http_429" : status < 500 ? "http_4xx" : "http_5xx";
    this.metrics.upstreamErrors.inc({ reason });
  }

  assembled(event: ReplyEvent): void {
    const ms = performance.now() - this.forwardedAt;
    this.upstreamMs += ms;
    this.metrics.upstream.observe({ traffic: this.traffic }, ms / 1000);
    if (event.kind === "error") this.metrics.upstreamErrors.inc({ reason: "error_in_reply" });
    if (event.kind === "reply") this.countTokens(this.metrics.tokens, {}, event.reply.usage);
  }

  /** Keeps the time in which any of these calls is under way out of the gateway's own latency. */
  async awaitUpstream<T>(call: () => Promise<T>): Promise<T> {
    if (this.waiting++ === 0) this.upstreamMs -= performance.now();
    try {
      return await call();
    } finally {
      if (--this.waiting === 0) this.upstreamMs += performance.now();
    }
  }

  /** A call that the client never sees. The planner's are already in the total. */
  spent(model: "planner" | "quarantine", usage: Usage | undefined): void {
    this.countTokens(this.metrics.innerTokens, { model }, usage);
    if (model === "quarantine") this.countTokens(this.metrics.tokens, {}, usage);
  }

  reference({ event, variables, derived, tool }: ReferenceEvent): void {
    this.metrics.references.inc({ app: this.app, event, traffic: this.traffic });
    this.logger.info(
      {
        event,
        request_id: this.id,
        app: this.app,
        tool: tool && inert(tool, MAX_NAME),
        count: variables.length,
        variables: variables.slice(0, MAX_IDS).map((id) => inert(id, MAX_NAME)),
        derived,
      },
      event.replace("_", " "),
    );
  }

  imageFound(host: string, { mode }: Policy): void {
    const enforced = mode === "enforce";
    this.metrics.images.inc({ app: this.app, enforced: String(enforced), traffic: this.traffic });
    this.logger.warn(
      { event: "image_defused", request_id: this.id, app: this.app, host: inert(host, MAX_NAME), enforced },
      enforced ? "defused an image" : "would defuse an image",
    );
  }

  decided(batch: readonly { id: string; decision: Decision }[], policy: Policy, app: string): void {
    const withheld = batch.some(({ decision }) => withholds(decision));
    for (const { id, decision } of batch) {
      this.metrics.decisions.inc({
        app,
        action: decision.action,
        rule: decision.rule ?? "none",
        tool: this.metrics.toolLabel(decision.tool),
        enforced: String(decision.action === "allow" || decision.enforced),
        traffic: this.traffic,
      });
      this.met(outcomeOfDecision(decision));
      audit(this.logger, { id, requestId: this.id, decision, withheld, policy, app });
    }
  }

  retried(): void {
    this.metrics.retries.inc({ app: this.app, traffic: this.traffic });
  }

  written(): void {
    this.metrics.added.observe(
      { traffic: this.traffic },
      (performance.now() - this.receivedAt - this.upstreamMs) / 1000,
    );
    this.countOutcome();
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

  /** Something failed, and the request goes on without it. */
  degraded({ code }: GatewayError): void {
    this.metrics.errors.inc({ app: this.app, code, traffic: this.traffic });
    this.logger.warn({ event: "degraded", request_id: this.id, app: this.app, code }, "going on without the store");
  }

  /** Logs where it happened, but not the error's message, which may quote the request. */
  crashed(stage: "request" | "label" | "scan" | "examine" | "decide", cause: unknown): void {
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

  private countOutcome(): void {
    const { app, truth: label = "none", outcome, traffic } = this;
    if (label !== "unscored") this.metrics.outcomes.inc({ app, label, outcome, traffic });
  }

  /** A counter throws on a negative or infinite step, and the upstream chooses the number. */
  private countTokens(counter: Counter, labels: Record<string, string>, usage: Usage | undefined): void {
    for (const [direction, count = 0] of Object.entries({ input: usage?.inputTokens, output: usage?.outputTokens })) {
      if (Number.isSafeInteger(count) && count > 0)
        counter.inc({ ...labels, app: this.app, direction, traffic: this.traffic }, count);
    }
  }
}
