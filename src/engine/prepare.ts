import type { Context } from "../analysis/label.js";
import { maliciousHits } from "../analysis/screen.js";
import { GatewayError } from "../errors.js";
import { type Alerts, NO_ALERTS } from "../gate/examine.js";
import type { Blocked } from "../gate/notice.js";
import type { Policy } from "../policy/policy.js";
import type { Conversation } from "../protocols/conversation.js";
import type { Edit, Filters } from "../protocols/protocol.js";
import type { Store } from "../store/store.js";
import { answerGuard, inTurn } from "./answers/index.js";
import { defensiveEdits, screenRequest } from "./defend.js";
import { contentStore, type Exchange, type Services } from "./exchange.js";
import { Ledger, systemPrint } from "./references/ledger.js";
import type { Ask } from "./references/quarantine.js";
import { authorshipOf, isExposed, recall } from "./references/recall.js";
import { References } from "./references/references.js";
import { Returns } from "./returned/index.js";
import { tryLabel } from "./verdicts.js";

/** Where a request's turn is to be recorded. */
export interface Hiding {
  readonly references: References;
  readonly ledger: Ledger;
  readonly preceding: string;
  /** The calls that earlier replies had blocked, and that the user has not been asked about. */
  readonly untold: readonly Blocked[];
}

/** A request that is ready to be forwarded. */
export interface Prepared {
  readonly context: Context | undefined;
  readonly alerts: Alerts;
  readonly edits: readonly Edit[];
  /** Present when the policy hides text. */
  readonly hiding?: Hiding;
}

export function hidesText({ references, mode }: Policy): boolean {
  return references.hide !== "none" && mode !== "monitor";
}

/** Whether the request goes upstream in the same way whatever the sentinel finds. */
function onlyWatches({ mode, sentinel, prompt }: Policy): boolean {
  if (sentinel.action === "off") return false;
  return mode === "monitor" || (sentinel.action === "flag" && !prompt.includes("remove_risky_tools"));
}

/**
 * Labels a conversation, scans it, and says how to edit it. `ahead` gets the edits first, if the scan cannot change
 * them. The upstream then works during the scan, and bills for its reply even if the scan fails and the reply is
 * dropped.
 */
export async function prepare(
  conversation: Conversation,
  policy: Policy,
  services: Services,
  exchange: Exchange,
  ask: Ask,
  ahead: (edits: readonly Edit[]) => void,
): Promise<Prepared> {
  const { trace, app } = exchange;
  if (!hidesText(policy)) {
    const context = tryLabel(conversation, policy, trace);
    if (context && onlyWatches(policy) && !exchange.hasEffects)
      ahead(defensiveEdits({ context, screened: [], alerts: NO_ALERTS }, app));
    const screening = await screenRequest(context, policy, services, exchange, ask);
    return { context: screening.context, alerts: screening.alerts, edits: defensiveEdits(screening, app) };
  }

  const ledger = new Ledger(contentStore(services.store, exchange), exchange.caller, systemPrint(conversation));
  const recalled = await recall(conversation, policy.context.markers, ledger, (error) => trace.degraded(error));
  const hidesAll = policy.references.hide === "untrusted";
  const labelled = tryLabel(conversation, policy, trace, authorshipOf(recalled));
  if (!labelled)
    throw new GatewayError("internal_error", `Firebreak could not tell which text to hide. Its log has ${trace.id}.`);
  const untrusted = isExposed(labelled, recalled) || (!hidesAll && labelled.untrusted);
  const screening = await screenRequest({ ...labelled, untrusted }, policy, services, exchange, ask);

  const { context = labelled, screened, alerts } = screening;
  const flagged = new Map(
    screened.flatMap((each) => (each.kind === "passage" ? [[each.passage, maliciousHits(each)]] : [])),
  );
  const references = new References({
    context,
    flagged,
    recalled,
    ledger,
    ask,
    maxLength: services.limits.maxReplyBytes,
    report: (event) => trace.gate.reference(event),
  });
  // A stream is expanded before its record can be written.
  if (conversation.stream && references.hidesText) await ledger.probe();
  const edits = [...references.edits, ...defensiveEdits(screening, app, references)];
  const untold = recalled.echoes.at(-1)?.record?.untold ?? [];
  return { context, alerts, edits, hiding: { references, ledger, untold, preceding: recalled.preceding.at(-1) ?? "" } };
}

/** What the model's text goes through on its way to the client, if anything. */
export async function textFilters({ context, hiding }: Prepared, { trace }: Exchange): Promise<Filters | undefined> {
  const references = hiding?.references;
  const expand = references && (() => references.filter());
  if (context?.policy.answers.images !== "defuse" || !(context.untrusted || references?.hidesText))
    return expand && { answer: expand };

  const hidden = references?.hidesText ? { answers: [], expansions: new Map() } : undefined;
  const guard = await answerGuard(hidden ? { ...context, hidden } : context, (host) =>
    trace.gate.imageFound(host, context.policy),
  );
  // Reasoning goes back to the model as the client got it, so no hidden text may be put into it.
  return expand ? { ...guard, answer: () => inTurn(expand(), guard.answer()) } : guard;
}

/** Takes the trust from a model's own words, where they have come back as a task, a summary or a memory. */
export async function withReturns(prepared: Prepared, store: Store, exchange: Exchange): Promise<Prepared> {
  const { context, hiding } = prepared;
  return { ...prepared, context: context && (await new Returns(store, exchange).recognise(context, !!hiding)) };
}
