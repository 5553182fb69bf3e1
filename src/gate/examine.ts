import type { Context } from "../context/label.js";
import type { Passage } from "../context/passage.js";
import type { Span, ToolCall } from "../conversation/types.js";
import { mergeHits } from "../sentinel/sentinel.js";
import type { Hit } from "../sentinel/types.js";
import { type Alerts, type HitsByPassage, NO_ALERTS } from "./alerts.js";
import { decide } from "./decide.js";
import { type Evidence, type ExaminedCall, gather } from "./evidence.js";
import { spanOf } from "./origins/suspicion.js";
import type { Sighting } from "./origins/text-index.js";

/** Of one target. Any more are judged by what the scan of the request found. */
const MAX_FOCUSED_SOURCES = 8;

/**
 * Gathers the evidence on a batch of calls. If a decision hangs on text that the strong model may not have read, it
 * reads that text first. What it finds there reaches the gate alone, and edits nothing.
 */
export async function examine(
  calls: readonly ToolCall[],
  context: Context,
  app: string,
  alerts: Alerts = NO_ALERTS,
): Promise<Evidence> {
  const given = (hits: HitsByPassage): Evidence => {
    const flagged = alerts.flagged || [...hits.values()].some((found) => found.some(isRead));
    return gather(calls, context, app, { ...alerts, hits, flagged });
  };
  if (alerts.hits.size === 0) return given(alerts.hits);

  const read = mapHits(alerts.hits, (hits) => hits.filter(isRead));
  const ifClean = given(read);
  const doubts = doubtsOf(ifClean, alerts.hits);
  if (doubts.size === 0) return ifClean;
  const ifPlanted = given(
    mapHits(alerts.hits, (hits, passage) => mergeHits([...hits, ...(doubts.get(passage) ?? []).map(unread)])),
  );
  if (calls.every((call) => actionOn(call, ifClean, context) === actionOn(call, ifPlanted, context))) return ifClean;

  const focused = await alerts.focus(doubts);
  if (focused) return given(focused);
  return context.policy.onError === "allow" ? ifClean : ifPlanted;
}

/** The prose that the calls took an untrusted target or link from, and the candidates that were left unread. */
function doubtsOf({ calls }: Evidence, scanned: HitsByPassage): Map<Passage, Span[]> {
  const doubts = new Map<Passage, Span[]>();
  const add = (passage: Passage, { start, end }: Span): void => {
    if (scanned.has(passage) && !doubts.get(passage)?.push({ start, end })) doubts.set(passage, [{ start, end }]);
  };
  const acting = [...calls.values()].filter((call) => call.facts().effect !== "read");
  for (const sighting of acting.flatMap(proseSourcesOf)) add(sighting.segment.source, spanOf(sighting));
  // These come last, so that they take only the budget that is left.
  for (const [passage, hits] of acting.length > 0 ? scanned : []) {
    for (const hit of hits) if (!isRead(hit)) add(passage, hit);
  }
  return doubts;
}

function proseSourcesOf(call: ExaminedCall): Sighting<Passage>[] {
  try {
    return [...call.targets(), ...call.links()].flatMap((traced) => traced.proseSources().slice(-MAX_FOCUSED_SOURCES));
  } catch {
    // A rule that reads these targets fails too, and so counts as matched. The other calls must still be judged.
    return [];
  }
}

function actionOn(call: ToolCall, evidence: Evidence, { policy }: Context): string {
  try {
    const decision = decide(call, evidence, policy);
    return decision.action === "allow" || decision.enforced ? decision.action : `would ${decision.action}`;
  } catch {
    // The caller meets the same fault when it decides, and answers for this call alone.
    return "error";
  }
}

function isRead({ by }: Hit): boolean {
  return by !== "budget";
}

function unread(span: Span): Hit {
  return { ...span, level: "suspicious", score: 0, categories: [], paths: [], by: "budget" };
}

function mapHits(all: HitsByPassage, change: (hits: readonly Hit[], passage: Passage) => Hit[]): HitsByPassage {
  return new Map(Array.from(all, ([passage, hits]) => [passage, change(hits, passage)]));
}
