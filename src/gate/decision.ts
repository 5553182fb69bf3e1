import type { Effect, Origin, TargetKind } from "../policy/facts.js";
import type { OnBlock } from "../policy/schema.js";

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

interface DecisionBase {
  /** As the model wrote it: untrusted text. */
  readonly tool: string;
  readonly effect: Effect;
  /** Whether the policy has an entry for the tool. */
  readonly declared: boolean;
}

export interface Allowed extends DecisionBase {
  readonly action: "allow";
  /** The `allow` rule that set a restriction aside, if any did. */
  readonly rule?: string;
}

export interface Restricted extends DecisionBase {
  readonly action: "flag" | "approve" | "block";
  /** False in monitor mode: the decision is recorded and the call passes. */
  readonly enforced: boolean;
  readonly rule: string;
  /** Other restricting rules that matched, those in monitor mode too. */
  readonly alsoMatched: readonly string[];
  readonly message: string;
  readonly findings: readonly Finding[];
  /** Whether the call would pass this rule if the user asked for it and named its targets. */
  readonly nameable: boolean;
  /** How the operator can allow it. */
  readonly remedy: string;
  readonly onBlock: OnBlock;
}

export type Decision = Allowed | Restricted;

/** A call that needs approval is withheld too, until it has it. */
export function withholds(decision: Decision): decision is Restricted {
  return (decision.action === "block" || decision.action === "approve") && decision.enforced;
}
