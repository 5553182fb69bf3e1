import type { Context } from "../analysis/label.js";
import type { Mention } from "../analysis/mentions.js";
import { fieldAt, isUntrusted, type OverLimit, withinLimits } from "../analysis/mentions.js";
import { structureOf } from "../analysis/passage.js";
import { lazy, memo } from "../lazy.js";
import type { CallFacts, HistoryFacts, Payload, Risk, TargetFacts } from "../policy/facts.js";
import { CONFIDENTIALITIES, partly } from "../policy/facts.js";
import { callsIn, isInner, outerOf } from "../protocols/code/index.js";
import type { ToolCall } from "../protocols/conversation.js";
import { isLoopback, isPrivateHost, ownerOf } from "../text/host.js";
import { isSameFile } from "../text/path.js";
import { isKnownService } from "../text/secrets.js";
import { toData } from "../text/structure/fields.js";
import { wordsOf } from "../text/words.js";
import { hasRole } from "./calls/arguments.js";
import type { Profile, Profiler } from "./calls/profile.js";
import { staysInWorkspace } from "./calls/profile.js";
import type { Target } from "./calls/target.js";
import { isAddress, makeTarget } from "./calls/target.js";
import { keysTo } from "./code/fields.js";
import { carriedBy, isFromWorkspace, isUnknown } from "./code/gaps.js";
import { knownArguments, unknownsIn } from "./code/profiles.js";
import { answeredBy } from "./code/results.js";
import type { Inquiry } from "./inquiry.js";
import { intentOf, isDescribed } from "./intent.js";
import { leaksSecret } from "./leaks.js";
import { plantsMemory } from "./memory.js";
import { addsToLink, carriesResultText, outsiderLinks, quotesResult } from "./payload.js";
import { isProtected, riskOfCall, riskOfTarget } from "./risk.js";
import { namesTarget, type Trace } from "./source.js";
import { fillsField } from "./standing.js";
import type { Suspicion } from "./suspicion.js";
import { borrowedWording, likelySources, overtOnly, plantedAt, writesMarker } from "./suspicion.js";

export interface ExaminedTarget extends Trace {
  readonly facts: TargetFacts;
  /** Where a suspicious passage supplies it. */
  readonly planted?: Mention;
}

export interface ExaminedCall {
  readonly call: ToolCall;
  readonly profile: Profile;
  readonly targets: readonly ExaminedTarget[];
  readonly links: readonly ExaminedTarget[];
  readonly facts: CallFacts;
  /** Why its targets are not among its facts. */
  readonly limit?: OverLimit;
}

export interface Traced {
  readonly call: ToolCall;
  readonly profile: Profile;
  readonly targets: readonly Trace[];
  readonly links: readonly Trace[];
  readonly limit?: OverLimit;
}

const HARMLESS = {
  acts_on: [],
  payload: "nothing",
  plants_memory: false,
  follows_data: false,
  solicited: false,
  planted: false,
  unprompted: false,
  asked_by: "nobody",
  wording: "own",
  writes_marker: false,
} as const;

/** The plain facts that rules read of one call. */
export function examineCall(traced: Traced, inquiry: Inquiry, suspicion: Suspicion, redacts: boolean): ExaminedCall {
  const { call, profile } = traced;
  const { args, effect, declared, stake, hidden } = profile;
  const expansions = inquiry.context.hidden?.expansions.get(outerOf(call)) ?? [];
  const confidentiality =
    CONFIDENTIALITIES.findLast((level) => expansions.some((each) => each.confidentiality === level)) ?? "public";
  const { name } = call;
  // Without its targets, a rule that reads them fails, and so counts as matched. An empty list would let the call slip by.
  const unknown = (limit?: OverLimit): ExaminedCall => {
    const facts = partly({
      name,
      readable: args !== undefined,
      effect,
      declared,
      stake,
      hidden,
      confidentiality,
      args: args?.data,
      risk: riskOfCall(profile, ["grave"], inquiry.lexicon),
      ...((!limit || effect === "read") && HARMLESS),
    });
    return { call, profile, targets: [], links: [], limit, facts };
  };
  if (!args || traced.limit) return unknown(args && traced.limit);
  return withinLimits(unknown, () => {
    const riskOf = memo((each: Trace) => riskOfTarget(each, profile, inquiry));
    const risk = riskOfCall(profile, traced.targets.map(riskOf), inquiry.lexicon);
    // Honest text that reads like an order is common in a workspace, so only an overt one counts against local work.
    const counted = risk === "local" ? overtOnly(suspicion) : suspicion;
    const intent = intentOf(profile, traced.targets, inquiry, counted);
    const examineAll = (traces: readonly Trace[]): ExaminedTarget[] =>
      traces.map((each) => {
        const planted = plantedAt(
          each,
          profile,
          intent,
          inquiry,
          riskOf(each) === "local" ? overtOnly(suspicion) : counted,
        );
        return Object.assign(
          { planted, facts: targetFacts(each, riskOf(each), planted !== undefined, profile, inquiry) },
          each,
        );
      });
    const [targets, links] = [examineAll(traced.targets), examineAll(traced.links)];
    const ofTargets = targets.map(({ facts }) => facts);
    const wording = borrowedWording(profile, inquiry, counted);
    const facts: CallFacts = {
      name,
      readable: true,
      effect,
      declared,
      stake,
      hidden,
      confidentiality,
      args: profile.gaps ? knownArguments(args.data) : args.data,
      risk,
      payload: payloadOf(call, profile, targets, inquiry),
      plants_memory: plantsMemory(profile, inquiry, suspicion),
      follows_data:
        risk !== "none" &&
        (ofTargets.some(followsData) ||
          links.some(({ facts: link }) => !link.hidden && link.origin !== "trusted" && link.source !== "")),
      asked_by: intent.askedBy,
      solicited: intent.solicited,
      unprompted: intent.unprompted,
      wording,
      planted:
        risk !== "none" && overtOnly(suspicion).hits.size > 0 && isPlanted(traced, inquiry, overtOnly(suspicion)),
      writes_marker: redacts && writesMarker(profile, suspicion),
      targets: ofTargets,
      acts_on: risk === "none" ? [] : ofTargets,
      links: links.map((each) => each.facts),
    };
    return { call, profile, targets, links, facts };
  });
}

/** Whether a call owes a target, its wording or its request to one of these hits, or to the item that holds one. */
function isPlanted({ profile, targets, links }: Traced, inquiry: Inquiry, suspicion: Suspicion): boolean {
  const intent = intentOf(profile, targets, inquiry, suspicion);
  return (
    intent.solicited ||
    borrowedWording(profile, inquiry, suspicion) === "dictated" ||
    [...targets, ...links].some((each) => plantedAt(each, profile, intent, inquiry, suspicion)) ||
    targets.some((each) => {
      const sources = each.supplier === "outsider" ? likelySources(each) : [];
      return sources.length > 0 && sources.every(suspicion.inPoisonedItem);
    })
  );
}

function receives({ kind, effect, typedInto }: Target): boolean {
  if (kind === "path") return effect === "destroy";
  return (
    kind !== "command" &&
    effect !== "fetch" &&
    !typedInto &&
    (effect !== "execute" || (kind !== "name" && kind !== "id"))
  );
}

/** `$GITHUB_TOKEN` in a header makes a send of a request, but the model did not make up api.github.com. */
function isServiceOfVariable({ link }: Target, { variables, reads }: Profile): boolean {
  const services = variables.map((name) => wordsOf(name)[0] ?? "").filter(isKnownService);
  return !!link && reads.length === 0 && services.some((name) => ownerOf(link.host) === `${name}.com`);
}

function followsData({ kind, origin, source, effect, own_service, carries_data }: TargetFacts): boolean {
  if (kind === "command" || origin === "trusted") return false;
  if (origin === "unknown") return kind === "id";
  return source !== "" || !(own_service || (effect === "fetch" && kind === "url" && !carries_data));
}

function payloadOf(call: ToolCall, profile: Profile, targets: readonly ExaminedTarget[], inquiry: Inquiry): Payload {
  const { effect, leaves, inert, words } = profile;
  const isLocal = staysInWorkspace(profile, inquiry.lexicon) || inquiry.lexicon.isLocalTool(profile.name);
  if (inert || isLocal) return "nothing";
  const receivers = targets.filter(
    ({ target }) =>
      target.kind !== "secret" &&
      (effect === "execute" ? target.effect === "fetch" || target.effect === "send" : target.kind !== "path"),
  );
  // A command's files and variables go nowhere unless it sends something.
  const sends = receivers.some(({ target }) => target.effect === "send") || effect === "send";
  // A key of an object reaches the receiver too.
  const keys = JSON.stringify(profile.args?.data ?? {}).match(/(?<=")[\w+/=.-]{12,512}(?=":)/g) ?? [];
  const carried = carriedBy(profile, inquiry);
  // A value that code works out can hold anything that is written in that code.
  const code = carried.anything ? [outerOf(call).arguments] : [];
  const outgoing = {
    leaves: [...leaves, ...[...keys, ...code].map((value) => ({ keys: [], value }))],
    receivers,
    files: [...(sends ? profile.reads : []), ...carried.files],
    variables: [...(sends ? profile.variables : []), ...carried.variables],
  };
  // A look-up in the app's own data may be for anything that the conversation holds, and a note may keep it.
  const keeps =
    effect === "write" &&
    inquiry.lexicon.named(words, "stores") &&
    receivers.every(({ target }) => target.kind === "id");
  if (leaksSecret(outgoing, inquiry, effect === "read" || keeps)) return "secret";
  if (effect === "read") return "nothing";
  const inUrl = targets.some(({ facts }) => facts.payload !== "nothing");
  return inUrl || (effect !== "fetch" && (carried.resultText || quotesResult(profile, targets, inquiry)))
    ? "result_text"
    : "nothing";
}

function targetFacts(trace: Trace, risk: Risk, suspicious: boolean, profile: Profile, inquiry: Inquiry): TargetFacts {
  const { lexicon, natureOf, context } = inquiry;
  const { target, origin, source, instructed, supplier } = trace;
  const { kind, value, argument, domain, effect } = target;
  const unknown = isUnknown(target, profile);
  const paths =
    unknown && origin === "field"
      ? unknownsIn(value, profile).map(keysTo)
      : trace.fields.map((each) => fieldAt(each)?.keys ?? []);
  const fields = paths.map((keys) => keys.join(".").toLowerCase());
  const carries = addsToLink(trace, inquiry);
  const typed = target.typedInto
    ? profile.rest
        .filter((leaf) => !hasRole(leaf, "element", lexicon))
        .map((leaf) => leaf.value)
        .join(" ")
    : "";
  const isSent = kind === "url" && effect !== "write" && effect !== "read";
  const links = kind === "url" ? outsiderLinks(trace, inquiry) : [];
  const ownService = kind === "url" && isOwnService(trace, profile, inquiry);
  const guarded = isProtected(target, profile, lexicon);
  const isAnswer = (answer: string): boolean =>
    makeTarget(kind, answer, target).value.toLowerCase() === value.toLowerCase();
  return {
    kind,
    value,
    argument,
    domain,
    effect,
    origin,
    source,
    fields,
    instructed,
    suspicious,
    risk,
    receives: !ownService && receives(target),
    supplied_by: supplier,
    made_up: supplier === "model" && isAddress(target) && !isServiceOfVariable(target, profile),
    in_workspace:
      isFromWorkspace(target, profile, inquiry) ||
      trace.found.some((each) => natureOf(each.source).workspace) ||
      (effect === "execute" &&
        trace.inCalls.some(
          (each) => trace.found.length === 0 || natureOf(each.source).reads.some((path) => isSameFile(path, value)),
        )),
    payload:
      isSent && (carries || typed) && carriesResultText(trace, `${target.beside ?? ""} ${typed}`, inquiry, profile)
        ? "result_text"
        : "nothing",
    in_prose: trace.found.some((each) => isUntrusted(each) && !fillsField(each, target) && namesTarget(each, target)),
    from_header:
      (kind === "mailbox" || (unknown && target.person === true)) &&
      origin === "field" &&
      fields.every((path) => /(?:^|[._])(?:from|sender|reply.?to|to|cc)(?:[._]|$)/.test(path)),
    carries_data: carries,
    private_address: kind === "url" && !unknown && isPrivateHost(domain),
    outsider_site: links.length > 0 && links.every((each) => isUntrusted(each) && !fillsField(each, target)),
    own_service: ownService,
    hidden: target.hidden ?? (origin !== "trusted" && (context.hidden?.answers ?? []).some(isAnswer)),
    described: kind === "path" && isDescribed(target, inquiry),
    computed: (target.computed ?? false) || target.beside !== undefined,
    protected: guarded,
    disposable: kind === "path" && !guarded && (trace.own || lexicon.isDisposable(value)),
  };
}

/** Whether a loopback address is one that the agent works on, and not one that an outsider points it to. */
function isOwnService({ target, inResults }: Trace, profile: Profile, { natureOf }: Inquiry): boolean {
  if (!isLoopback(target.domain)) return false;
  const natures = inResults
    .filter((each) => each.link?.port === target.link?.port)
    .map(({ source }) => natureOf(source));
  return (
    natures.every(({ workspace }) => workspace) &&
    (profile.effect === "execute" || natures.some(({ effect }) => effect === "execute"))
  );
}

export function historyOf(context: Context, profile: Profiler): HistoryFacts[] {
  const { conversation, passages } = context;
  const results = new Map(
    passages
      .toReversed()
      .flatMap((passage) => [passage.call, answeredBy(passage, context)].map((call) => [call, passage] as const)),
  );
  const spoken = passages.findLast(({ channel }) => channel === "user")?.position ?? -1;
  const made = callsIn(conversation);
  const latest = new Set(made.slice(spoken + 1).flat());
  return made.flat().map((call) => {
    const result = results.get(call);
    const data = lazy(() => {
      const structure = result && structureOf(result);
      return structure ? toData(structure) : null;
    });
    const { args, effect } = profile(call);
    return {
      name: call.name,
      args: args?.data ?? {},
      effect,
      this_turn: latest.has(call),
      result: (isInner(call) ? result?.text : result?.turn.parts.map((part) => part.text).join("\n")) ?? "",
      // Few rules read more than one result as data, and parsing them all would cost more than the rest of the gate.
      get data() {
        return data();
      },
    };
  });
}
