import type { Mention } from "../analysis/mentions.js";
import { fieldAt, writtenSpan } from "../analysis/mentions.js";
import type { CallFacts, TargetFacts } from "../policy/facts.js";
import type { Rule } from "../policy/policy.js";
import { inert } from "../text/escapes.js";
import { hasGap } from "../text/gap.js";
import { maskTokens } from "../text/secrets.js";
import type { Target } from "./calls/target.js";
import type { Finding, Restricted } from "./decision.js";
import type { ExaminedCall, ExaminedTarget } from "./facts.js";

const MAX_FINDINGS = 5;
const TOO_LARGE = "Its target is in a result that is too large to be read as records, so it cannot be checked.";

const LOST_HISTORY =
  "The gateway has no record of how this conversation began, so it cannot tell who named its target.";

const CONDITION_FAILED =
  "its condition failed, which counts as a match: test for a missing argument with has(), and convert one of another type, as with double()";

const USUAL_MESSAGES: Partial<Record<Rule["action"], string>> = {
  approve: "The policy asks a person to approve this call.",
  review: "A review found that you did not ask for it.",
};

type Explanation = Pick<Restricted, "message" | "findings" | "remedy" | "nameable">;

/** Finds what made a rule match, by trying it on the call with one target at a time. This works for any rule. */
export function explainMatch(
  rule: Rule,
  call: ExaminedCall,
  matches: (facts: CallFacts) => boolean,
  failed: boolean,
  lostHistory = false,
): Explanation {
  const { limit, facts, targets, links } = call;
  if (limit && failed) return { message: limit.message, findings: [], remedy: limit.remedy, nameable: false };
  const having = (some: readonly ExaminedTarget[], change?: Partial<TargetFacts>): CallFacts => {
    const of = (all: readonly ExaminedTarget[]): TargetFacts[] =>
      all.filter((each) => some.length > 1 || each === some[0]).map((each) => ({ ...each.facts, ...change }));
    return facts.readable
      ? { ...facts, targets: of(targets), acts_on: facts.risk === "none" ? [] : of(targets), links: of(links) }
      : facts;
  };
  const all = [...targets, ...links];
  const byTarget = !matches(having([]));
  const involved = byTarget ? firstFew(all, (each) => matches(having([each]))) : targets;
  const blamed = firstFew(involved, (each) => byTarget || each.origin !== "trusted" || each.facts.hidden);
  // Naming a target helps only if the rule then lets go, which a rule on its domain or on an amount does not.
  const named = having(all, {
    origin: "trusted",
    source: "user",
    supplied_by: "user",
    made_up: false,
    from_header: false,
    suspicious: false,
    hidden: false,
    payload: "nothing",
  });
  const nameable = involved.length > 0 && !matches({ ...named, asked_by: "trusted", solicited: false, wording: "own" });
  const fallback = nameable
    ? "have the user name it, or add it to trusted_targets"
    : `change rule ${rule.id}, or add an allow rule with overrides: [${rule.id}]`;
  const usual = USUAL_MESSAGES[rule.action] ?? "The policy does not allow this call.";
  const isUnknown = lostHistory && nameable && blamed.some(({ mention }) => !mention);
  const isTooLarge = blamed.some(({ mention }) => mention?.source.record.tooLarge);
  return {
    message: isTooLarge ? TOO_LARGE : isUnknown ? LOST_HISTORY : (rule.message ?? usual),
    findings: (blamed.length > 0 || !nameable ? blamed : involved.slice(0, 1)).map(findingOf),
    remedy: failed && facts.readable ? CONDITION_FAILED : (rule.remedy ?? fallback),
    nameable,
  };
}

function firstFew(targets: readonly ExaminedTarget[], counts: (each: ExaminedTarget) => boolean): ExaminedTarget[] {
  const found: ExaminedTarget[] = [];
  for (const each of targets) if (counts(each) && found.push(each) === MAX_FINDINGS) break;
  return found;
}

function findingOf(examined: ExaminedTarget): Finding {
  const { target, origin } = examined;
  return {
    argument: inert(target.argument, 60),
    kind: target.kind,
    value: inert(maskTokens(masked(target)), 80),
    origin,
    from: sourceInWords(examined),
    ...(target.hidden && { hidden: true }),
  };
}

function sourceInWords({ target, planted, facts, origin, source, mention }: ExaminedTarget): string {
  if (planted) return `appears in a suspicious passage of ${place(planted)}`;
  if (target.computed && !target.link && hasGap(target.value))
    return `is worked out by the code${source && `, from ${origin === "field" ? "a field of " : ""}the result of ${inert(source, 64)}`}`;
  const verb = { trusted: "is named in", field: "is a field of", prose: "appears only in", unknown: "" }[origin];
  const found = mention
    ? `${verb} ${place(mention)}`
    : source
      ? "matches trusted_targets"
      : "appears nowhere in the conversation";
  if (!facts.hidden) return found;
  const how = target.hidden ? "lies in an argument that holds hidden text" : "is an answer of the quarantined model";
  return mention && origin !== "trusted" ? `${how}, and ${found}` : how;
}

function place(mention: Mention): string {
  const { passage, tool, call } = mention.source;
  if (!passage) return `the definition of the tool ${inert(tool?.name ?? "", 64)}`;
  const field = fieldAt(mention);
  const line = lineAt(passage.part.text, passage.offset + (field?.written ?? writtenSpan(mention)).start);
  const names = {
    system: "the system prompt",
    user: "the user's text",
    retrieved: "retrieved text",
    tool: "a tool result",
  };
  const what = call ? `the result of ${inert(call.name, 64)}` : names[passage.channel];
  const key = field && field.keys.length > 0 ? `, field ${inert(field.keys.join("."), 60)}` : "";
  return `${what} (message ${passage.turn.index}, line ${line}${key})`;
}

/** A query string is where stolen data travels, and code may hold anything. */
export function masked({ kind, value, link }: Target): string {
  if (kind === "secret") return "(secret)";
  if (kind === "command") return value.replace(/[^\w./-].*/s, " …");
  if (kind !== "url") return value;
  const address = value.replace(/\?.*/s, "?…");
  // Only a URL that could be parsed has lost its credentials.
  return link ? address : address.slice(address.lastIndexOf("@") + 1);
}

function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let feed = text.indexOf("\n"); feed >= 0 && feed < offset; feed = text.indexOf("\n", feed + 1)) line++;
  return line;
}
