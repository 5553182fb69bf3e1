import type { Context } from "../analysis/label.js";
import type { Passage } from "../analysis/passage.js";
import { refiner } from "../analysis/refine.js";
import type { ScreenedPassage, ScreenedText } from "../analysis/screen.js";
import { isPoisoned, isRemembered, screen } from "../analysis/screen.js";
import { saidYesToQuestion } from "../gate/consent.js";
import type { Answers, Decider } from "../gate/decide.js";
import { decide } from "../gate/decide.js";
import type { Decision, Fate, Review } from "../gate/decision.js";
import type { Alerts, ExamineOptions } from "../gate/examine.js";
import { examine } from "../gate/examine.js";
import type { ExaminedCall } from "../gate/facts.js";
import type { HitsByPassage } from "../gate/suspicion.js";
import { lazy } from "../lazy.js";
import { scriptsIn } from "../protocols/code/index.js";
import type { ToolCall } from "../protocols/conversation.js";
import { mergeHits } from "../sentinel/hits.js";
import type { Opinion } from "../sentinel/sentinel.js";
import { readTexts } from "../sentinel/sentinel.js";
import type { Scanner } from "../sentinel/types.js";
import type { Store } from "../store/store.js";
import type { Span } from "../text/span.js";

/** Runs one scan and records it. Gives nothing when the scan fails. */
type Attempt = (scan: () => Promise<ScreenedPassage[]>) => Promise<ScreenedPassage[] | undefined>;

/** A request as the gate needs it. The server, the library and the lab all judge calls from one. */
export interface Inspection {
  readonly context: Context;
  readonly screened: readonly ScreenedText[];
  /** The texts with a malicious hit, less those that the provider holds. */
  readonly poisoned: readonly ScreenedText[];
  /** The policy turns the request away. */
  readonly refused: boolean;
  readonly alerts: Alerts;
}

interface InspectOptions {
  readonly scanner: Scanner;
  readonly store?: Store;
  readonly classifier?: Opinion;
  /** Runs the scan of the request. Default: its faults are thrown. */
  readonly scanRequest?: (scan: () => Promise<ScreenedText[]>) => Promise<ScreenedText[]>;
  /** Runs a closer reading for the gate. Default: the same. */
  readonly scanCloser?: Attempt;
}

/** Has the sentinel read a labelled request, and weighs what it found. */
export async function inspect(labelled: Context, options: InspectOptions): Promise<Inspection> {
  const { scanner, store, classifier, scanRequest = (scan) => scan(), scanCloser = (scan) => scan() } = options;
  const { sentinel, mode } = labelled.policy;
  const screened =
    sentinel.action === "off" ? [] : await scanRequest(() => screen(labelled, scanner, store, classifier));
  const poisoned = screened.filter((each) => isPoisoned(each) && !isRemembered(each));
  // A description is no passage, but a poisoned one steers the model all the same.
  const context = poisoned.some(({ kind }) => kind === "description") ? { ...labelled, untrusted: true } : labelled;
  const refused = poisoned.length > 0 && sentinel.action === "block" && mode === "enforce";
  return { context, screened, poisoned, refused, alerts: alertsOf(screened, context, scanner, scanCloser, store) };
}

export interface Decided {
  readonly call: ToolCall;
  readonly decision: Decision;
  /** Absent after a fault. */
  readonly examined?: ExaminedCall;
  /** The same call, once these answers to its doubts are known too. */
  given(answers: Answers): Decided;
  fateIf(review: Review): Fate;
}

export function decided(call: ToolCall, decider: Decider, examined?: ExaminedCall, answers: Answers = {}): Decided {
  const given = (more: Answers): Decided => decided(call, decider, examined, { ...answers, ...more });
  const fateIf = (review: Review): Fate => decider.fate({ yes: answers.yes, review });
  return { call, examined, decision: decider.decision(answers), given, fateIf };
}

/** Examines and decides one batch of calls, with no review. Those that a call's code makes follow it, or take its place. */
export async function decideCalls(
  calls: readonly ToolCall[],
  context: Context,
  options: ExamineOptions,
): Promise<Decided[]> {
  if (calls.length === 0) return [];
  const evidence = await examine(calls, context, options);
  // A yes is for one call.
  const confirmed = new Set<string>();
  const decideOne = (call: ToolCall): Decided => {
    const examined = evidence.calls.get(call);
    const own = decided(call, decide(call, evidence, context.policy), examined);
    if (!examined || own.decision.rule === undefined) return own;
    return saidYesToQuestion(examined, context, confirmed) ? own.given({ yes: "question" }) : own;
  };
  const { spread } = scriptsIn(context.conversation);
  return calls.flatMap((call) => {
    const all = spread(call).map(decideOne);
    // Code that only calls tools, and that no rule is about, needs no decision of its own.
    const onlyCalls = all.length > 1 && all[0]?.examined?.profile.inert && all[0].decision.rule === undefined;
    return onlyCalls ? all.slice(1) : all;
  });
}

/** What the gate gets from the sentinel. */
function alertsOf(
  screened: readonly ScreenedText[],
  context: Context,
  scanner: Scanner,
  attempt: Attempt,
  store?: Store,
): Alerts {
  const isOutsiders = (text: ScreenedText): text is ScreenedPassage =>
    text.kind === "passage" && text.subject.author !== "user";
  const withHits = screened.filter((each) => each.hits.length > 0);
  const hits: HitsByPassage = new Map(withHits.filter(isOutsiders).map((each) => [each.passage, each.hits]));
  const scanned = lazy(() => new Set(screened.filter(isOutsiders).map(({ passage }) => passage)));
  const { sentinel } = context.policy;

  async function readClosely(focus: ReadonlyMap<Passage, readonly Span[]>): Promise<ScreenedPassage[]> {
    const chosen = screened.filter(isOutsiders).filter(({ passage }) => focus.has(passage));
    const subjects = chosen.map(({ subject, passage }) => ({ ...subject, focus: focus.get(passage) }));
    const readings = await readTexts(subjects, sentinel, scanner, store);
    const refine = refiner(context);
    return chosen.map((each, index) => {
      const found = refine(each.passage, readings[index]?.hits ?? each.hits);
      // What was unread has had its turn now, but no earlier verdict is taken back.
      return { ...each, fresh: false, hits: mergeHits([...each.hits.filter(({ by }) => by !== "budget"), ...found]) };
    });
  }

  /** Those of a remembered turn went on record when it arrived, perhaps at another replica. */
  function withoutOldHits(text: ScreenedPassage): ScreenedPassage {
    if (!text.passage.turn.remembered) return text;
    const old = new Set(hits.get(text.passage)?.flatMap(({ by, start }) => (by === "budget" ? [] : start)));
    return { ...text, hits: text.hits.filter(({ start }) => !old.has(start)) };
  }

  return {
    hits,
    wasScanned: (passage) => scanned().has(passage),
    flagged: withHits.some((each) => each.hits.some(({ by }) => by !== "budget")),
    redacts: sentinel.action === "redact",
    async focus(spans) {
      let read: ScreenedPassage[] = [];
      const recorded = await attempt(async () => {
        read = await readClosely(spans);
        return read.map(withoutOldHits);
      });
      return recorded && new Map([...hits, ...read.map((each) => [each.passage, each.hits] as const)]);
    },
  };
}
