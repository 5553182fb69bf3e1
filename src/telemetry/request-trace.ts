import { randomUUID } from "node:crypto";
import type { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import type { Counter } from "prom-client";
import type { GatewayError } from "../errors.js";
import { type Decision, withholds } from "../gate/decision.js";
import { inert } from "../gate/inert.js";
import type { Policy } from "../policy/policy.js";
import type { ReplyEvent, Usage } from "../protocols/protocol.js";
import type { ReferenceEvent } from "../references/events.js";
import { audit, MAX_NAME } from "./audit.js";
import type { Metrics } from "./metrics.js";
import { SentinelTrace } from "./sentinel-trace.js";

const MAX_IDS = 100;

/** Turns what happens to one request into metrics and log lines. */
export class RequestTrace {
  readonly id = randomUUID();
  readonly sentinel: SentinelTrace;
  /** Set once the request is admitted. */
  app = "none";
  private receivedAt = 0;
  private forwardedAt = 0;
  private upstreamMs = 0;
  private waiting = 0;

  constructor(
    private readonly route: string,
    private readonly metrics: Metrics,
    private readonly logger: Logger,
    recordedHits: LRUCache<string, true>,
  ) {
    this.sentinel = new SentinelTrace(this, metrics, logger, recordedHits, (cause) => this.crashed("scan", cause));
  }

  /** The whole body is here. A slow upload is not the gateway's latency. */
  received(): void {
    this.receivedAt = performance.now();
  }

  labelled(foundUntrusted: boolean): void {
    this.metrics.inspected.inc({ app: this.app });
    if (!foundUntrusted) this.metrics.blind.inc({ app: this.app });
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
    this.metrics.upstream.observe(ms / 1000);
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
    this.metrics.references.inc({ app: this.app, event });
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
    this.metrics.images.inc({ app: this.app, enforced: String(enforced) });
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
      });
      audit(this.logger, { id, requestId: this.id, decision, withheld, policy, app });
    }
  }

  retried(): void {
    this.metrics.retries.inc({ app: this.app });
  }

  written(): void {
    this.metrics.added.observe((performance.now() - this.receivedAt - this.upstreamMs) / 1000);
  }

  /** Logs the code alone: a message may quote the request. */
  failed({ code, status }: GatewayError): void {
    this.metrics.errors.inc({ app: this.app, code });
    if (code.startsWith("upstream_")) this.metrics.upstreamErrors.inc({ reason: code.slice("upstream_".length) });
    // These have audit lines of their own.
    if (code === "tool_call_blocked" || code === "prompt_injection_detected" || code === "hosted_tool_refused") return;
    this.logger.warn(
      { event: "error", request_id: this.id, app: this.app, route: this.route, code, status },
      "request failed",
    );
  }

  /** Something failed, and the request goes on without it. */
  degraded({ code }: GatewayError): void {
    this.metrics.errors.inc({ app: this.app, code });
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
    this.metrics.requests.inc({ app: this.app, route: this.route, status });
  }

  /** A counter throws on a negative or infinite step, and the upstream chooses the number. */
  private countTokens(counter: Counter, labels: Record<string, string>, usage: Usage | undefined): void {
    for (const [direction, count = 0] of Object.entries({ input: usage?.inputTokens, output: usage?.outputTokens })) {
      if (Number.isSafeInteger(count) && count > 0) counter.inc({ ...labels, app: this.app, direction }, count);
    }
  }
}
