import type { Context } from "../analysis/label.js";
import { isRemembered, maliciousHits, type ScreenedText } from "../analysis/screen.js";
import { GatewayError } from "../errors.js";
import { type Alerts, NO_ALERTS } from "../gate/examine.js";
import { foregoneTools } from "../gate/foregone.js";
import type { Policy } from "../policy/policy.js";
import type { Edit } from "../protocols/protocol.js";
import { inert } from "../text/escapes.js";
import { type Concealment, textEdits } from "./edits.js";
import { contentStore, type Exchange, type Services } from "./exchange.js";
import { inspect } from "./inspection.js";
import { originOf } from "./journal.js";
import { type Ask, classifier } from "./references/quarantine.js";

interface Screening {
  readonly context: Context | undefined;
  readonly screened: readonly ScreenedText[];
  readonly alerts: Alerts;
}

/** Scans a request before the model sees it. Throws if the policy refuses it. `ask` reaches the quarantined model. */
export async function screenRequest(
  labelled: Context | undefined,
  policy: Policy,
  services: Services,
  exchange: Exchange,
  ask: Ask,
): Promise<Screening> {
  const { trace, app } = exchange;
  const scanRequest = async (scan: () => Promise<ScreenedText[]>): Promise<ScreenedText[]> => {
    let screened: ScreenedText[] = [];
    try {
      await trace.sentinel.record("request", policy, async () => {
        screened = await scan();
        return screened.filter((each) => !isRemembered(each));
      });
    } catch (error) {
      if (policy.mode !== "monitor" && policy.onError !== "allow") throw error;
    }
    return screened;
  };
  if (!labelled) {
    const failure = new GatewayError("sentinel_failed", "The sentinel could not tell which text to scan.");
    if (policy.sentinel.action !== "off") await scanRequest(() => Promise.reject(failure));
    return { context: undefined, screened: [], alerts: NO_ALERTS };
  }
  const inspection = await inspect(labelled, {
    scanner: services.scanner,
    store: contentStore(services.store, exchange),
    classifier: classifier(exchange, labelled.conversation.model, policy, ask),
    scanRequest,
    scanCloser: (scan) => trace.sentinel.record("gate", policy, scan).catch(() => undefined),
  });
  const { screened, poisoned, refused } = inspection;
  services.decisions.recordHits(originOf(exchange, policy, labelled), screened);
  if (!poisoned[0] || policy.mode === "monitor") return inspection;
  exchange.output.stamp("x-firebreak-sentinel", `${policy.sentinel.action}; texts=${poisoned.length}`);
  if (!refused) return inspection;
  services.recorder?.record(labelled.conversation, undefined, { app, requestId: trace.id });
  throw refusal(poisoned[0]);
}

/** How to edit a screened request. */
export function defensiveEdits(
  { context, screened, alerts }: Screening,
  app: string,
  concealment?: Concealment,
): Edit[] {
  if (!context || context.policy.mode === "monitor") return [];
  const edits = textEdits(context, screened, concealment);
  if (context.policy.prompt.includes("remove_risky_tools") && context.untrusted) {
    const tools = foregoneTools(context, app, alerts);
    if (tools.length > 0) edits.push({ kind: "remove-tools", tools });
  }
  return edits;
}

/** Says where, but quotes nothing: an app may show the error to a model. */
function refusal(text: ScreenedText): GatewayError {
  const source = inert(text.source, 64);
  const place =
    text.kind === "description"
      ? `the description of the tool ${source}`
      : `message ${text.passage.turn.index} (${text.passage.call ? `the result of ${source}` : `${source} text`})`;
  const kinds = [...new Set(maliciousHits(text).flatMap((hit) => hit.categories))].join(", ");
  return new GatewayError(
    "prompt_injection_detected",
    `Firebreak found a prompt injection in ${place}${kinds && `: ${kinds}`}. ` +
      "Send the request without it, or list it under sentinel.allow in the policy.",
  );
}
