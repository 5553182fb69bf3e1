import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { collectDefaultMetrics, Registry } from "prom-client";
import { messageOf } from "../../errors.js";
import type { NamedPolicy, Policy } from "../../policy/policy.js";
import type { Store } from "../../store/store.js";
import type { Answer, Label } from "../decisions/types.js";
import type { SightWatch } from "../sight/watch.js";
import { createMetrics, type Metrics, startAtZero } from "./metrics.js";
import { RequestTrace } from "./request-trace.js";

/** An operator's verdict on one decision or sentinel hit. */
interface Feedback {
  readonly app: string;
  /** The gateway's action. Any but `allow` is a restriction, in monitor mode too. */
  readonly action: string;
  readonly enforced?: boolean;
  readonly rule?: string;
  /** Default: `live`. */
  readonly traffic?: string;
  readonly label: Label;
  /** The verdict that this one replaces. */
  readonly previous?: Label | null;
  /** The operator's name. */
  readonly by?: string;
}

/** A person's answer to an approval. */
interface Answered extends Answer {
  readonly id: string;
  readonly decisionId: string;
  readonly app: string;
  readonly waiting: boolean;
}

/** The metrics and the log of one gateway. */
export class Telemetry {
  readonly registry = new Registry();
  private readonly metrics: Metrics;
  private readonly recordedHits = new LRUCache<string, true>({ max: 50_000 });
  /** The names of the policies whose files do not load. */
  private readonly failing = new Set<string>();

  constructor(
    private readonly logger: Logger,
    apps: readonly NamedPolicy[],
    private readonly watch: SightWatch,
    store: Store,
    /** Without it, no traffic label counts. */
    private readonly adminToken?: string,
  ) {
    this.metrics = createMetrics(this.registry, apps, store.state);
    startAtZero(this.metrics, apps);
  }

  trace(route: string): RequestTrace {
    return new RequestTrace(route, this.metrics, this.logger, this.recordedHits, this.watch, this.adminToken);
  }

  /** A counter cannot go down, so a replaced verdict is counted as withdrawn. Those in force are the difference. */
  feedback({ app, action, enforced, rule, traffic = "live", label, previous, by }: Feedback): void {
    if (label === previous) return;
    const about = { app, traffic, decision: action === "allow" ? "allowed" : "restricted" };
    this.metrics.feedback.inc({ ...about, label });
    if (previous) this.metrics.withdrawnFeedback.inc({ ...about, label: previous });
    this.logger.info(
      { event: "feedback", app, traffic, action, enforced, rule, label, previous, by },
      `marked ${label}`,
    );
  }

  answered({ id, decisionId, app, state, by, waiting }: Answered): void {
    const line = { event: "answer", approval_id: id, decision_id: decisionId, app, state, by, waiting };
    this.logger.info(line, `${state} by ${by}`);
  }

  /** For a gateway that has its process to itself: these collectors cannot be stopped. */
  collectProcessMetrics(): void {
    collectDefaultMetrics({ register: this.registry, prefix: "firebreak_" });
  }

  evicted(kind: string, count: number): void {
    this.metrics.evicted.inc({ kind }, count);
  }

  decisionsDropped(count: number): void {
    this.metrics.dropped.inc(count);
  }

  policyReloaded({ name, hash }: Policy): void {
    this.metrics.reloads.inc();
    this.failing.delete(name);
    this.metrics.reloadOk.set(this.failing.size === 0 ? 1 : 0);
    this.logger.info({ event: "policy_reloaded", policy: name, policy_hash: hash }, "policy reloaded");
  }

  policyReloadFailed(error: unknown, name: string): void {
    this.failing.add(name);
    this.metrics.reloadFailures.inc();
    this.metrics.reloadOk.set(0);
    this.logger.error(
      { event: "policy_reload_failed", policy: name, error: messageOf(error) },
      "policy reload failed; the last good policy stays in force",
    );
  }
}
