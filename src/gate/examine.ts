import type { Context } from "../analysis/label.js";
import { OverLimit, sourcesIn, withinLimits, writtenSpan } from "../analysis/mentions.js";
import type { Passage } from "../analysis/passage.js";
import { lazy } from "../lazy.js";
import type { Facts, Risk } from "../policy/facts.js";
import { scriptsIn } from "../protocols/code/index.js";
import type { ToolCall } from "../protocols/conversation.js";
import { mergeHits } from "../sentinel/hits.js";
import type { Hit } from "../sentinel/types.js";
import { hasGap } from "../text/gap.js";
import type { Span } from "../text/span.js";
import { withEarlierCalls } from "./calls/earlier.js";
import { markHidden } from "./calls/hidden-arguments.js";
import type { Profile } from "./calls/profile.js";
import type { Target } from "./calls/target.js";
import { distinct, linksIn } from "./calls/target.js";
import { withPrintedValues, withResultsPassed } from "./code/gaps.js";
import type { ExaminedCall, Traced } from "./facts.js";
import { examineCall, historyOf } from "./facts.js";
import type { Inquiry } from "./inquiry.js";
import { inquiryOf } from "./inquiry.js";
import { riskOfCall, riskOfTarget } from "./risk.js";
import type { Trace } from "./source.js";
import { trace } from "./source.js";
import { fillsField } from "./standing.js";
import type { HitsByPassage, Suspicion } from "./suspicion.js";
import { likelySources, suspicionOf } from "./suspicion.js";

/** Targets and links, over all calls of one reply. */
export const MAX_TARGETS = 5000;
/** Of one target. Any more are judged by what the scan of the request found. */
const MAX_FOCUSED = 8;

/** What the sentinel tells the gate. It can only tighten it. */
export interface Alerts {
  readonly hits: HitsByPassage;
  wasScanned(passage: Passage): boolean;
  /** A model found something, in a passage or in a tool's description. */
  readonly flagged: boolean;
  /** The model saw the marker in place of malicious hits. */
  readonly redacts: boolean;
  /** The hits once the strong model has read these spans too, or nothing if it could not. */
  focus(spans: ReadonlyMap<Passage, readonly Span[]>): Promise<HitsByPassage | undefined>;
}

export const NO_ALERTS: Alerts = {
  hits: new Map(),
  wasScanned: () => false,
  flagged: false,
  redacts: false,
  focus: async () => undefined,
};

/** What is known of one batch of calls, and of those that their code makes. A call is absent if examining it failed. */
export interface Evidence {
  readonly calls: ReadonlyMap<ToolCall, ExaminedCall>;
  readonly shared: Omit<Facts, "call" | "history">;
  readonly lostHistory?: boolean;
  history(): Facts["history"];
}

export interface ExamineOptions {
  readonly app: string;
  readonly alerts?: Alerts;
  /** Hears of a fault of ours in one call, so that the others are still judged. Default: it is thrown. */
  onFault?(error: unknown): void;
}

/**
 * Works out the facts of a batch of calls. Before a call leaves the workspace, the sentinel's strong model reads the
 * prose that supplied its targets. What it finds there reaches the gate alone, and edits nothing.
 */
export async function examine(
  made: readonly ToolCall[],
  labelled: Context,
  { app, alerts = NO_ALERTS, onFault }: ExamineOptions,
): Promise<Evidence> {
  const scripts = scriptsIn(labelled.conversation);
  scripts.readBatch(made);
  const calls = made.flatMap(scripts.spread);
  const context = withResultsPassed(labelled, calls);
  const inquiry = inquiryOf(context, await sourcesIn(context));
  const each = <From, To>(all: readonly From[], step: (one: From) => To): To[] =>
    all.flatMap((one) => {
      try {
        return [step(one)];
      } catch (error) {
        if (!onFault) throw error;
        onFault(error);
        return [];
      }
    });
  const profiles = each(calls, (call) => {
    const profile = withEarlierCalls(withPrintedValues(inquiry.profile(call), call, inquiry), {
      context,
      profile: inquiry.profile,
      beside: calls.filter((other) => other !== call),
    });
    const links = linksIn(profile.rest, profile.effect, inquiry.lexicon).map((link) =>
      profile.gaps && hasGap(link.value) ? { ...link, computed: true } : link,
    );
    return { call, profile, links: distinct(markHidden(links, profile.hidden)) };
  });
  const count = profiles.reduce((sum, { profile, links }) => sum + profile.targets.length + links.length, 0);
  const traceAll = (suspicion: Suspicion): Traced[] =>
    each(profiles, ({ call, profile, links }) => ({ call, ...traceCall(profile, links, count, inquiry, suspicion) }));

  let suspicion = suspicionOf(alerts.hits, isRead);
  let traced = traceAll(suspicion);
  const doubts = doubtsOf(traced, alerts, inquiry, suspicion);
  if (doubts.size > 0) {
    const focused =
      (await alerts.focus(doubts)) ??
      (context.policy.onError === "allow" ? suspicion.hits : asSuspicious(doubts, alerts.hits));
    suspicion = suspicionOf(focused);
    traced = traceAll(suspicion);
  }

  const entries = each(traced, (one) => [one.call, examineCall(one, inquiry, suspicion, alerts.redacts)] as const);
  const examined = entries.map(([, call]) => call);
  // A definition is an outsider's text, though no call is doubted for its mere presence.
  const followsDefinition = examined.some(({ targets }) => targets.some(({ mention }) => mention?.source.tool));
  const flagged = alerts.flagged || [...suspicion.hits.values()].some((hits) => hits.some(isRead));
  const batch = examined.map(({ facts }) => facts);
  return {
    calls: new Map(entries),
    shared: Object.assign(surroundingFacts(context, app, flagged, followsDefinition), { batch }),
    lostHistory: context.conversation.lostHistory,
    history: lazy(() => historyOf(context, inquiry.profile)),
  };
}

export function surroundingFacts(
  context: Context,
  app: string,
  flagged: boolean,
  steered = false,
): Pick<Facts, "context" | "request"> {
  const { untrusted, hidden, confidentiality, conversation } = context;
  return {
    context: { untrusted: untrusted || steered, hidden: hidden !== undefined, flagged, confidentiality },
    request: { model: conversation.model, app },
  };
}

function traceCall(
  profile: Profile,
  links: readonly Target[],
  count: number,
  inquiry: Inquiry,
  suspicion: Suspicion,
): Omit<Traced, "call"> {
  return withinLimits(
    (limit) => ({ profile, targets: [], links: [], limit }),
    () => {
      if (count > MAX_TARGETS) {
        throw new OverLimit(
          `The reply's calls have more than ${MAX_TARGETS} targets and links, which is too many to check.`,
          "have the agent split the work over several replies",
        );
      }
      const traceAll = (targets: readonly Target[]): Trace[] =>
        targets.map((target) => trace(target, profile, inquiry, suspicion));
      return { profile, targets: traceAll(profile.targets), links: traceAll(links) };
    },
  );
}

/** The prose that outward calls took an untrusted target or link from, and the candidates that were left unread. */
function doubtsOf(
  calls: readonly Traced[],
  { hits: scanned, wasScanned }: Alerts,
  inquiry: Inquiry,
  suspicion: Suspicion,
): Map<Passage, Span[]> {
  const { lexicon } = inquiry;
  const doubts = new Map<Passage, Span[]>();
  const add = (passage: Passage | undefined, { start, end }: Span): void => {
    if (passage && wasScanned(passage) && !doubts.get(passage)?.push({ start, end }))
      doubts.set(passage, [{ start, end }]);
  };
  const isOutward = (risk: Risk): boolean => risk === "outward" || risk === "grave";
  const outward = calls.filter(({ profile, targets }) =>
    isOutward(
      riskOfCall(
        profile,
        targets.map((each) => riskOfTarget(each, profile, inquiry)),
        lexicon,
      ),
    ),
  );
  for (const { profile, targets, links } of outward) {
    for (const each of [...targets.filter((one) => isOutward(riskOfTarget(one, profile, inquiry))), ...links].filter(
      ({ origin }) => origin !== "trusted",
    )) {
      const prose = likelySources(each).filter(
        (mention) => !fillsField(mention, each.target) && !suspicion.hitAt(mention),
      );
      for (const mention of prose.slice(-MAX_FOCUSED)) add(mention.source.passage, writtenSpan(mention));
    }
  }
  // These come last, so that they take only the budget that is left.
  for (const [passage, hits] of outward.length > 0 ? scanned : [])
    for (const hit of hits) if (!isRead(hit)) add(passage, hit);
  return doubts;
}

function isRead({ by }: Hit): boolean {
  return by !== "budget";
}

/** Text that could not be read again counts as suspicious. */
function asSuspicious(doubts: ReadonlyMap<Passage, readonly Span[]>, hits: HitsByPassage): HitsByPassage {
  const unread = (span: Span): Hit => ({
    ...span,
    level: "suspicious",
    score: 0,
    categories: [],
    paths: [],
    by: "budget",
  });
  const doubted = [...doubts].map(
    ([passage, spans]) => [passage, mergeHits([...(hits.get(passage) ?? []), ...spans.map(unread)])] as const,
  );
  return new Map([...hits, ...doubted]);
}
