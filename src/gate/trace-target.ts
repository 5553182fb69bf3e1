import type { Context } from "../context/label.js";
import { lazy } from "../lazy.js";
import type { TargetFacts } from "../policy/facts.js";
import { keysOf } from "./calls/arguments.js";
import type { Profile } from "./calls/profile.js";
import type { Target } from "./calls/target.js";
import { lexiconOf } from "./lexicon.js";
import { isDescribed, isInstructed } from "./origins/asks.js";
import type { Claim, Provenance } from "./origins/provenance.js";
import { isPrivateHost } from "./values/host.js";

export interface TracedTarget {
  readonly target: Target;
  readonly isLink: boolean;
  readonly claim: () => Claim;
  readonly facts: TargetFacts;
}

export function traceTarget(
  target: Target,
  isLink: boolean,
  profile: Profile,
  context: Context,
  provenance: Provenance,
): TracedTarget {
  const lexicon = lexiconOf(context.policy);
  const { kind, value, argument, domain, effect } = target;
  const claim = lazy(() => provenance.claim(target));
  const carriesData = lazy(() => provenance.carriesData(target));
  const instructed = lazy(() => isInstructed(target, profile, context, provenance));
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
  return { target, isLink, claim, facts };
}
