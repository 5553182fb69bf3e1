import type { Context } from "../context/label.js";
import type { Passage } from "../context/passage.js";
import { lazy } from "../lazy.js";
import type { TargetFacts } from "../policy/facts.js";
import { keysOf } from "./calls/arguments.js";
import type { Profile } from "./calls/profile.js";
import { makeTarget, type Target } from "./calls/target.js";
import { lexiconOf } from "./lexicon.js";
import { type Ask, isDescribed, isInstructed } from "./origins/asks.js";
import type { Claim, Provenance } from "./origins/provenance.js";
import { fillsField } from "./origins/standing.js";
import { sourcesOf, suspiciousSource } from "./origins/suspicious-target.js";
import type { Sighting } from "./origins/text-index.js";
import { isPrivateHost } from "./values/host.js";

export interface TracedTarget {
  readonly target: Target;
  readonly isLink: boolean;
  readonly claim: () => Claim;
  /** Where a suspicious passage supplies it. */
  readonly planted: () => Sighting<Passage> | undefined;
  /** Where untrusted sentences mention it, outside any hit. Empty for a trusted target. */
  readonly proseSources: () => readonly Sighting<Passage>[];
  readonly facts: TargetFacts;
}

/** The call that a target belongs to. */
interface Call {
  readonly profile: Profile;
  readonly context: Context;
  readonly provenance: Provenance;
  readonly ask: () => Ask;
}

export function traceTarget(
  target: Target,
  isLink: boolean,
  { profile, context, provenance, ask }: Call,
): TracedTarget {
  const lexicon = lexiconOf(context.policy);
  const { kind, value, argument, domain, effect } = target;
  const claim = lazy(() => provenance.claim(target));
  const carriesData = lazy(() => provenance.carriesData(target));
  const instructed = lazy(() => isInstructed(target, provenance.inOthers(target), profile, context));
  const { suspicion } = provenance;
  const planted = lazy(() =>
    suspicion.passages.length > 0 && claim().origin !== "trusted"
      ? suspiciousSource(target, profile, context, provenance, ask)
      : undefined,
  );
  const proseSources = (): Sighting<Passage>[] =>
    claim().origin === "trusted"
      ? []
      : sourcesOf(target, provenance).filter((each) => !fillsField(each, target) && !suspicion.hitAt(each));
  const isProtected = lazy(() => kind === "path" && lexicon.isProtected(value));
  const disposable = lazy(
    () => kind === "path" && !isProtected() && (lexicon.isDisposable(value) || provenance.isOwnFile(target)),
  );

  const facts: TargetFacts = {
    kind,
    value,
    argument,
    domain,
    effect,
    computed: target.computed ?? false,
    get origin() {
      return claim().origin;
    },
    get source() {
      return claim().source;
    },
    get fields() {
      return provenance.fields(target).map(({ segment }) =>
        keysOf(segment.field?.path ?? [])
          .join(".")
          .toLowerCase(),
      );
    },
    get carries_data() {
      return carriesData();
    },
    get private_address() {
      return kind === "url" && isPrivateHost(domain);
    },
    get own_service() {
      return kind === "url" && provenance.isOwnService(target, profile.effect === "execute");
    },
    get instructed() {
      return instructed();
    },
    get suspicious() {
      return planted() !== undefined;
    },
    get hidden() {
      return target.hidden ?? (isAnswer(target, context) && claim().origin !== "trusted");
    },
    get described() {
      return kind === "path" && isDescribed(target, context);
    },
    get protected() {
      return isProtected();
    },
    get disposable() {
      return disposable();
    },
  };
  return { target, isLink, claim, planted, proseSources, facts };
}

function isAnswer(target: Target, { hidden }: Context): boolean {
  const value = target.value.toLowerCase();
  return (hidden?.answers ?? []).some(
    (answer) => makeTarget(target.kind, answer, target).value.toLowerCase() === value,
  );
}
