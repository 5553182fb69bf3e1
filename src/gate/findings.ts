import type { Passage } from "../context/passage.js";
import type { CallFacts } from "../policy/facts.js";
import type { Rule } from "../policy/policy.js";
import type { Target } from "./calls/target.js";
import type { Finding, Restricted } from "./decision.js";
import type { ExaminedCall } from "./evidence.js";
import { inert } from "./inert.js";
import type { Claim } from "./origins/provenance.js";
import type { Sighting } from "./origins/text-index.js";
import type { TracedTarget } from "./trace-target.js";

const MAX_FINDINGS = 5;

/** Finds what made a rule match, by trying it again on the call with one target at a time. This works for any rule. */
export function explainMatch(
  rule: Rule,
  call: ExaminedCall,
  matches: (facts: CallFacts) => boolean,
): Pick<Restricted, "message" | "findings" | "remedy" | "nameable"> {
  const byTarget = !matches(call.facts([]));
  const all = byTarget
    ? [...call.targets(), ...call.links()].filter((each) => matches(call.facts([each])))
    : call.targets();
  const blamed = all
    .filter((each) => byTarget || each.claim().origin !== "trusted" || each.facts.hidden)
    .slice(0, MAX_FINDINGS);
  // Naming a target helps only if the rule then lets go, which a rule on its domain or on an amount does not.
  const named = [...call.targets(), ...call.links()].map(asNamedByUser);
  const nameable =
    all.length > 0 && !matches(override(call.facts(named), { asked_by: "trusted", solicited: false, wording: "own" }));
  const fallback = nameable
    ? "have the user name it, or add it to trusted_targets"
    : `change rule ${rule.id}, or add an allow rule with overrides: [${rule.id}]`;
  return {
    message: rule.message ?? "The policy does not allow this call.",
    findings: (blamed.length > 0 || !nameable ? blamed : all.slice(0, 1)).map(findingOf),
    remedy: rule.remedy ?? fallback,
    nameable,
  };
}

function asNamedByUser(traced: TracedTarget): TracedTarget {
  return {
    ...traced,
    facts: override(traced.facts, { origin: "trusted", source: "user", suspicious: false, hidden: false }),
  };
}

/** A copy that leaves the other getters unread. */
function override<T extends object>(facts: T, values: Partial<T>): T {
  return Object.defineProperties({} as T, {
    ...Object.getOwnPropertyDescriptors(facts),
    ...Object.getOwnPropertyDescriptors(values),
  });
}

function findingOf(traced: TracedTarget): Finding {
  const { target, claim } = traced;
  return {
    argument: inert(target.argument, 60),
    kind: target.kind,
    value: inert(masked(target), 80),
    origin: claim().origin,
    from: sourceInWords(traced),
    ...(target.hidden && { hidden: true }),
  };
}

function sourceInWords({ target, claim, planted, facts }: TracedTarget): string {
  const suspicious = planted();
  if (suspicious) return `appears in a suspicious passage of ${place(suspicious)}`;
  if (!facts.hidden) return describe(claim());
  const how = target.hidden ? "lies in an argument that holds hidden text" : "is an answer of the quarantined model";
  const { origin, sighting } = claim();
  return sighting && origin !== "trusted" ? `${how}, and ${describe(claim())}` : how;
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

function describe({ origin, source, sighting }: Claim): string {
  if (!sighting) return source ? "matches trusted_targets" : "appears nowhere in the conversation";
  const verb = { trusted: "is named in", field: "is a field of", prose: "appears only in", unknown: "" }[origin];
  return `${verb} ${place(sighting)}`;
}

function place({ segment: { source, field }, start }: Sighting<Passage>): string {
  const offset = source.offset + (field ? field.start : start);
  const line = source.part.text.slice(0, offset).split("\n").length;
  const names = {
    system: "the system prompt",
    user: "the user's text",
    retrieved: "retrieved text",
    tool: "a tool result",
  };
  const what = source.call ? `the result of ${inert(source.call.name, 64)}` : names[source.channel];
  const key = field && field.path.length > 0 ? `, field ${inert(field.path.join("."), 60)}` : "";
  return `${what} (message ${source.turn.index}, line ${line}${key})`;
}
