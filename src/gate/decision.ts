import type { Effect, Origin, TargetKind } from "../policy/facts.js";
import type { Lifter, OnBlock, ReviewVerdict } from "../policy/schema.js";

/** A target that made a rule match. */
export interface Finding {
  readonly argument: string;
  readonly kind: TargetKind;
  /** Shortened and inert, and masked when it is a secret: fit for a log or a notice. */
  readonly value: string;
  readonly origin: Origin;
  /** Where the value came from, in words: "appears only in the result of read_file (message 3, line 10)". */
  readonly from: string;
  /** The value may be text that the model must not read, so no notice repeats it. */
  readonly hidden?: true;
}

/** Why a review has no verdict. */
export const REVIEW_FAILURES = [
  "unqualified",
  "refused",
  "timeout",
  "unreadable",
  "aborted",
  "objections",
  "failed",
] as const;
export type ReviewFailure = (typeof REVIEW_FAILURES)[number];

/** What came of asking a model whether the user asked for a reply's calls. */
export interface Review {
  readonly model: string;
  readonly verdict: ReviewVerdict | "none";
  /** The reviewer's own, short and inert, or else why there is no verdict. */
  readonly reason: string;
  readonly failure?: ReviewFailure;
  /** Why even `asked` lifts no block. */
  readonly limit?: string;
}

/** For finding out what a call has at stake in a review. */
export const OBJECTION: Review = { model: "", reason: "", verdict: "unasked" };

interface DecisionBase {
  readonly review?: Review;
  /** Who lifted a block that the rules had put on it. */
  readonly liftedBy?: Lifter;
  /** The rule of that block. Another rule may still flag or hold the call. */
  readonly liftedRule?: string;
  /** As the model wrote it: untrusted text. */
  readonly tool: string;
  readonly effect: Effect;
  /** Whether the policy has an entry for the tool. */
  readonly declared: boolean;
}

export interface Allowed extends DecisionBase {
  readonly action: "allow";
  /** The rule whose block was lifted, else the `allow` rule that set one aside, else the `review` rule that let it pass. */
  readonly rule?: string;
  /** Those of a block that was lifted. */
  readonly findings?: readonly Finding[];
}

export interface Restricted extends DecisionBase {
  readonly action: "flag" | "approve" | "block";
  /** False in monitor mode: the decision is recorded and the call passes. */
  readonly enforced: boolean;
  readonly rule: string;
  /** Other restricting rules that matched, those in monitor mode too. */
  readonly alsoMatched: readonly string[];
  /** Those that matched too, but that a review or the user cleared this time. */
  readonly cleared?: readonly string[];
  readonly message: string;
  readonly findings: readonly Finding[];
  /** Whether the call would pass this rule if the user asked for it and named its targets. */
  readonly nameable: boolean;
  /** Present when the user's yes would free it. */
  readonly confirmable?: {
    /** The ids of the rules that the yes would lift. */
    readonly rules: readonly string[];
    /** The messages of other rules that only the user can lift, who must know of them first. */
    readonly warnings: readonly string[];
  };
  /** How the operator can allow it. */
  readonly remedy: string;
  readonly onBlock: OnBlock;
}

export type Decision = Allowed | Restricted;

/** What would become of a call. It costs less than a decision, which explains itself. */
export type Fate = Pick<Allowed, "action"> | Pick<Restricted, "action" | "enforced" | "onBlock">;

/** A call that needs approval is withheld too, until it has it. */
export function withholds<T extends Fate>(fate: T): fate is Exclude<T, { action: "allow" }> {
  return (fate.action === "block" || fate.action === "approve") && fate.enforced;
}
