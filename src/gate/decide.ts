import { memo } from "../lazy.js";
import type { CallFacts, Facts } from "../policy/facts.js";
import type { Policy, Rule } from "../policy/policy.js";
import { isInner } from "../protocols/code/index.js";
import type { ToolCall } from "../protocols/conversation.js";
import type { Decision, Fate, Restricted, Review } from "./decision.js";
import type { Evidence } from "./examine.js";
import { explainMatch } from "./explain.js";
import type { ExaminedCall } from "./facts.js";

/** What was said about a call after the rules were applied. */
export interface Answers {
  readonly review?: Review;
  /** The user said yes: to a notice of these rules, or to the model's own question. */
  readonly yes?: readonly string[] | "question";
}

/** For any answers to one call's doubts. Neither evaluates a rule again. */
export interface Decider {
  decision(answers: Answers): Decision;
  fate(answers: Answers): Fate;
}

type Restricting = Rule & { readonly action: Restricted["action"] | "review" };

/** Applies the rules to one call. The strictest match wins, and among equals the first. It is a pure function. */
export function decide(call: ToolCall, evidence: Evidence, policy: Policy): Decider {
  const examined = evidence.calls.get(call);
  if (!examined) return failedDecider(call, policy);
  const { facts, profile } = examined;
  const { inner } = profile;
  const whole = new RuleFacts(facts, evidence);
  const holds = (rule: Rule, given?: CallFacts): boolean | undefined => {
    if (!inner || rule.appliesTo(call.name)) return evaluate(rule, given ? new RuleFacts(given, evidence) : whole);
    // A rule that names only the tool behind a wrapper reads that tool's call.
    return evaluate(rule, new RuleFacts({ ...(given ?? facts), name: inner.name, args: inner.args.data }, evidence));
  };
  // What cannot be evaluated must not let a call through.
  const matches = (rule: Rule, given?: CallFacts): boolean =>
    (holds(rule, given) ?? rule.action !== "allow") || (rule.namesTools && restricts(rule) && holdsOfCode(rule));
  // A rule that names a tool which runs code is about all that the code does.
  const holdsOfCode = (rule: Rule): boolean =>
    codeFacts(examined, evidence).some((each) => evaluate(rule, new RuleFacts(each, evidence)) ?? true);
  const rules = policy.rules.filter(
    (rule) => rule.appliesTo(call.name) || (inner && restricts(rule) && rule.appliesTo(inner.name)),
  );
  const matched = rules.filter(restricts).filter((rule) => matches(rule));
  const allowing = rules.filter(
    (rule) => rule.action === "allow" && matched.some((each) => overrides(rule, each)) && matches(rule),
  );
  const standing = matched
    .filter((rule) => !allowing.some((allow) => overrides(allow, rule)))
    .toSorted((a, b) => strictness(b) - strictness(a));
  const explanation = memo((rule: Rule) =>
    explainMatch(rule, examined, (given) => matches(rule, given), holds(rule) === undefined, evidence.lostHistory),
  );
  // A call that could not be examined in full may be planted too.
  const yieldsToReview = (rule: Rule): boolean =>
    rule.action === "review" || (rule.liftedBy.includes("review") && facts.planted === false);
  const yieldsToUser = (rule: Rule): boolean => rule.liftedBy.includes("user");

  const isConfirmed = (rule: Rule, { yes }: Answers): boolean =>
    yieldsToUser(rule) && (yes === "question" ? yieldsToReview(rule) : !!yes?.includes(rule.id));
  const isCleared = (rule: Rule, { review }: Answers): boolean =>
    rule.action === "review"
      ? review?.verdict !== "unasked"
      : review?.verdict === "asked" && !review.limit && yieldsToReview(rule);
  const leftAfter = (answers: Answers): Restricting[] =>
    standing.filter((rule) => !isConfirmed(rule, answers) && !isCleared(rule, answers));

  const decision = (answers: Answers): Decision => {
    const { review, yes } = answers;
    const left = leftAfter(answers);
    const blocking = left.filter(blocks);
    const wasBlock = (rule: Rule): boolean => rule.action === "block" || (Array.isArray(yes) && yes.includes(rule.id));
    const lifted = blocking.length === 0 ? standing.find(wasBlock) : undefined;
    const { name: tool, effect, declared } = facts;
    const base = {
      tool,
      effect,
      declared,
      review,
      liftedRule: lifted?.id,
      liftedBy: lifted && (isConfirmed(lifted, answers) ? "user" : "review"),
    } as const;
    const [rule, ...others] = left;
    if (!rule) {
      const findings = lifted && explanation(lifted).findings;
      return Object.assign(base, {
        action: "allow",
        rule: (lifted ?? allowing[0] ?? standing[0])?.id,
        findings,
      } as const);
    }
    const enforced = blocking.filter(({ mode }) => mode === "enforce");
    return {
      ...base,
      ...fateUnder(rule),
      rule: rule.id,
      alsoMatched: others.map(({ id }) => id),
      cleared:
        left.length < standing.length ? standing.flatMap((each) => (left.includes(each) ? [] : each.id)) : undefined,
      confirmable:
        enforced.length > 0 && enforced.every(yieldsToUser) && facts.targets
          ? {
              rules: standing.filter(yieldsToUser).map(({ id }) => id),
              warnings: enforced.flatMap((each) => (each === rule || yieldsToReview(each) ? [] : (each.message ?? []))),
            }
          : undefined,
      ...explanation(rule),
    };
  };
  return { decision, fate: (answers) => leftAfter(answers).map(fateUnder)[0] ?? { action: "allow" } };
}

function fateUnder({ action, mode, onBlock }: Restricting): Pick<Restricted, "action" | "enforced" | "onBlock"> {
  return { action: action === "review" ? "block" : action, enforced: mode === "enforce", onBlock };
}

/** For a call that runs code: its facts as a program, and those of each call of the code under its own name and arguments. */
function codeFacts({ call, facts }: ExaminedCall, { calls }: Evidence): CallFacts[] {
  const made = [...calls.values()].filter((each) => isInner(each.call) && each.call.within === call);
  const { name, args } = facts;
  return made.length > 0
    ? [{ ...facts, effect: "execute" }, ...made.map((each) => ({ ...each.facts, name, args }))]
    : [];
}

/** A class, since a getter in a literal is costly to make. */
export class RuleFacts implements Facts {
  readonly batch: Facts["batch"];
  readonly context: Facts["context"];
  readonly request: Facts["request"];
  readonly #history: Evidence["history"];

  constructor(
    readonly call: CallFacts,
    { shared, history }: Omit<Evidence, "calls">,
  ) {
    this.batch = shared.batch;
    this.context = shared.context;
    this.request = shared.request;
    this.#history = history;
  }

  get history(): Facts["history"] {
    return this.#history();
  }
}

/** Gives nothing when the condition fails, as it does on a fact that is not known. */
export function evaluate(rule: Rule, facts: Facts): boolean | undefined {
  try {
    return rule.when(facts);
  } catch {
    return undefined;
  }
}

/** For a call that could not be judged because of a fault of ours. */
export function failedDecider(call: ToolCall, policy: Policy): Decider {
  const decision: Restricted = {
    tool: call.name,
    effect: "execute",
    declared: false,
    action: policy.onError === "block" ? "block" : "flag",
    enforced: policy.mode === "enforce",
    rule: "internal-error",
    alsoMatched: [],
    message: "The gateway could not judge this call.",
    findings: [],
    nameable: false,
    remedy: "see the error in the gateway's log; on_error: allow lets such calls pass",
    onBlock: policy.onBlock,
  };
  return { decision: () => decision, fate: () => decision };
}

function restricts(rule: Rule): rule is Restricting {
  return rule.action !== "allow";
}

function blocks({ action }: Rule): boolean {
  return action === "block" || action === "review";
}

/** An allow that is only being monitored changes nothing that is enforced. */
function overrides(allow: Rule, rule: Rule): boolean {
  return allow.overrides.includes(rule.id) && (allow.mode === "enforce" || rule.mode === "monitor");
}

/** A block that is only being monitored must not free a call that needs approval. */
function strictness({ action, mode }: Rule): number {
  if (action === "flag") return 0;
  return (action === "block" ? 3 : action === "review" ? 2 : 1) + (mode === "enforce" ? 3 : 0);
}
