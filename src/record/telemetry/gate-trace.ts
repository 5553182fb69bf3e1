import type { Context } from "../../analysis/label.js";
import type { Review } from "../../gate/decision.js";
import { type Decision, withholds } from "../../gate/decision.js";
import { explain, type Refusal, reviewInWords } from "../../gate/notice.js";
import type { Policy } from "../../policy/policy.js";
import { inert } from "../../text/escapes.js";
import { sightOf } from "../sight/sight.js";
import type { SightWatch } from "../sight/watch.js";
import type { Metrics } from "./metrics.js";
import { outcomeOfDecision, type TracedRequest } from "./traced-request.js";

const MAX_IDS = 100;

const MAX_NAME = 128;

type ReferenceEventName =
  | "content_hidden"
  | "content_quarantined"
  | "content_inspected"
  | "content_expanded"
  | "content_blocked"
  | "reference_unknown";

/** One step in the life of hidden text. It names the text by id, and never holds any of it. */
interface ReferenceEvent {
  readonly event: ReferenceEventName;
  readonly variables: readonly string[];
  /** The tool or channel that the text came from, or the tool that it went to. */
  readonly tool?: string;
  /** The ids of the quarantined model's answers. */
  readonly derived?: readonly string[];
}

export type Report = (event: ReferenceEvent) => void;

export interface ApprovalEvent {
  /** `requested` opens an approval. Each held call then ends in `released`, `abandoned` or a refusal. */
  readonly event: "requested" | "webhook_delivered" | "webhook_failed" | "released" | "abandoned" | Refusal;
  /** The approval's, if the call has one. */
  readonly id?: string;
  readonly decisionId: string;
  readonly rule: string;
  /** Untrusted text. */
  readonly tool: string;
  /** The name in the credential that approved or denied it. */
  readonly by?: string;
}

/** Turns what the policy does with one request's text and calls into metrics and log lines. */
export class GateTrace {
  constructor(
    private readonly request: TracedRequest,
    private readonly metrics: Metrics,
    private readonly watch: SightWatch,
  ) {}

  labelled(context: Context): void {
    const { app, traffic } = this.request;
    this.metrics.inspected.inc({ app, traffic });
    if (!context.foundUntrusted) this.metrics.withoutUntrusted.inc({ app, traffic });
    const sight = sightOf(context);
    this.metrics.sight.inc({ app, sight: sight.kind, traffic });
    // A replay's tools say nothing of the app's.
    if (traffic === "live") this.watch.saw(app, sight);
  }

  reference({ event, variables, derived, tool }: ReferenceEvent): void {
    const { app, traffic, logger } = this.request;
    this.metrics.references.inc({ app, event, traffic });
    logger.info(
      {
        event,
        request_id: this.request.id,
        app,
        tool: tool && inert(tool, MAX_NAME),
        count: variables.length,
        variables: variables.slice(0, MAX_IDS).map((id) => inert(id, MAX_NAME)),
        derived,
      },
      event.replace("_", " "),
    );
  }

  imageFound(host: string, { mode }: Policy): void {
    const { app, traffic, logger } = this.request;
    const enforced = mode === "enforce";
    this.metrics.images.inc({ app, enforced: String(enforced), traffic });
    logger.warn(
      { event: "image_defused", request_id: this.request.id, app, host: inert(host, MAX_NAME), enforced },
      enforced ? "defused an image" : "would defuse an image",
    );
  }

  decided(batch: readonly { id: string; decision: Decision }[], policy: Policy): void {
    const { app, traffic } = this.request;
    const withheld = batch.some(({ decision }) => withholds(decision));
    for (const { id, decision } of batch) {
      this.metrics.decisions.inc({
        app,
        action: decision.action,
        rule: decision.rule ?? "none",
        tool: this.metrics.toolLabel(decision.tool),
        enforced: String(decision.action === "allow" || decision.enforced),
        traffic,
      });
      if (decision.liftedBy)
        this.metrics.lifted.inc({ app, by: decision.liftedBy, rule: decision.liftedRule ?? "none", traffic });
      this.request.met(outcomeOfDecision(decision));
      audit(this.request, id, decision, withheld, policy);
    }
  }

  /** Its verdict and reason go into the audit line of each call. */
  reviewed({ verdict, failure }: Review, ms: number): void {
    const { app, traffic } = this.request;
    this.metrics.reviews.inc({ app, outcome: failure ?? verdict, traffic });
    this.metrics.reviewTime.observe({ traffic }, ms / 1000);
  }

  retried(): void {
    const { app, traffic } = this.request;
    this.metrics.retries.inc({ app, traffic });
  }

  approval({ event, id, decisionId, rule, tool, by }: ApprovalEvent): void {
    const { app, traffic, logger } = this.request;
    this.metrics.approvals.inc({ app, event, traffic });
    logger.info(
      {
        event: `approval_${event}`,
        request_id: this.request.id,
        app,
        approval_id: id,
        decision_id: decisionId,
        rule,
        tool: inert(tool, MAX_NAME),
        by: by && inert(by, MAX_NAME),
      },
      `approval ${event}`,
    );
  }
}

/**
 * One line for each decision. Of the traffic it holds only the names of the tool and the app, the findings
 * and a reviewer's reason.
 * `withheld` tells whether the call's batch was kept from the client, be it for another call's sake.
 */
function audit(request: TracedRequest, id: string, decision: Decision, withheld: boolean, policy: Policy): void {
  const { id: requestId, app, logger } = request;
  const level = decision.action === "allow" ? "info" : "warn";
  if (!logger.isLevelEnabled(level)) return;
  const tool = inert(decision.tool, MAX_NAME);
  const line = {
    event: "decision",
    decision_id: id,
    request_id: requestId,
    action: decision.action,
    rule: decision.rule,
    tool,
    effect: decision.effect,
    declared: decision.declared,
    withheld,
    review: decision.review,
    lifted_by: decision.liftedBy,
    findings: decision.findings,
    app: app ? inert(app, MAX_NAME) : undefined,
    policy: policy.name,
    policy_hash: policy.hash,
  };
  if (decision.action === "allow") {
    logger.info(
      line,
      `allowed ${tool}${decision.liftedBy ? `; the ${decision.liftedBy} lifted rule ${decision.rule}` : ""}${reviewInWords(decision)}`,
    );
    return;
  }
  const { enforced, alsoMatched, onBlock, message, remedy } = decision;
  logger.warn(
    { ...line, enforced, also_matched: alsoMatched, on_block: onBlock, reason: message, remedy },
    explain(decision),
  );
}
