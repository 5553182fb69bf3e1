import { hash } from "node:crypto";
import type { ScreenedText } from "../../analysis/screen.js";
import { readArguments } from "../../gate/calls/arguments.js";
import type { Target } from "../../gate/calls/target.js";
import type { Restricted } from "../../gate/decision.js";
import { masked } from "../../gate/explain.js";
import type { ExaminedCall, ExaminedTarget } from "../../gate/facts.js";
import type { ToolCall } from "../../protocols/conversation.js";
import { inert } from "../../text/escapes.js";
import { maskTokens } from "../../text/secrets.js";
import type { AllowLines, StoredDecision } from "./types.js";
import { addition, unicodeEscape } from "./yaml-text.js";

const MAX_CONDITIONS = 64;
const MAX_TARGETS = 10;
const MAX_TARGET_LENGTH = 200;

type Overridden = Pick<StoredDecision, "tool" | "rule" | "alsoMatched" | "cleared">;

/** In ASCII, so that a look-alike letter shows. */
function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replace(/[^ -~]/gu, unicodeEscape)}"`;
}

/** The name is compared in CEL, because `tools` would read a star as a wildcard and ignore letter case. */
function allowRule(
  id: string,
  { tool, rule, alsoMatched, cleared = [] }: Overridden,
  conditions: readonly string[],
  lines: Omit<AllowLines, "yaml">,
): AllowLines[] {
  const when = [`call.name == ${quoted(tool)}`, ...conditions].join(" && ");
  // CEL has no way to write half of a surrogate pair.
  if (rule === "internal-error" || conditions.length > MAX_CONDITIONS || /\\ud[89a-f]/.test(when)) return [];
  const entry = { id: `allow-${id}`, action: "allow", overrides: [rule, ...alsoMatched, ...cleared], when };
  return [{ ...lines, yaml: addition({ rules: [entry] }) }];
}

/** Undefined for a number that CEL cannot tell from its neighbours. */
function equalities(path: string, value: unknown): (string | undefined)[] {
  if (typeof value === "number") {
    return [Math.abs(value) <= Number.MAX_SAFE_INTEGER ? `${path} == ${value}` : undefined];
  }
  if (typeof value === "string") return [`${path} == ${quoted(value)}`];
  if (typeof value !== "object" || value === null) return [`${path} == ${value}`];
  const entries = Object.entries(value);
  const inner = entries.flatMap(([key, item]) =>
    equalities(`${path}[${Array.isArray(value) ? key : quoted(key)}]`, item),
  );
  return [`size(${path}) == ${entries.length}`, ...inner];
}

/** These lines repeat the arguments, so they belong with the excerpt. */
export function allowCall(id: string, decision: Restricted, call: ToolCall): AllowLines[] {
  const args = readArguments(call);
  const conditions = args && equalities("call.args", args.data);
  if (!conditions?.every((each) => each !== undefined)) return [];
  return allowRule(id, decision, conditions, { scope: "call", description: "This tool with exactly these arguments." });
}

function isFitToKeep(target: Target): boolean {
  const { value, hidden, computed, beside } = target;
  return !hidden && !computed && !beside && value.length <= MAX_TARGET_LENGTH && maskTokens(masked(target)) === value;
}

function exactly(list: string, targets: readonly Target[]): string[] {
  const each = targets.map(
    ({ argument, value }) => `${list}.exists(t, t.argument == ${quoted(argument)} && t.value == ${quoted(value)})`,
  );
  return [`size(${list}) == ${targets.length}`, ...each];
}

export function allowTargets(id: string, decision: Restricted, examined: ExaminedCall): AllowLines[] {
  const { effect, targets } = examined.profile;
  const links = examined.links.map(({ target }) => target);
  const all = [...targets, ...links];
  // A command with the same targets can do quite another thing.
  if (effect === "execute" || targets.length === 0 || all.length > MAX_TARGETS || !all.every(isFitToKeep)) return [];
  return allowRule(id, decision, [...exactly("call.targets", targets), ...exactly("call.links", links)], {
    scope: "targets",
    description: "This tool with exactly these targets and links, whatever its other arguments say.",
  });
}

/** What a target has in common with others: its domain, or else its argument and where it came from. */
function kinOf({ facts: { kind, domain, argument, source } }: ExaminedTarget): { test: string; words: string } {
  if (domain) return { test: `t.domain == ${quoted(domain)}`, words: `at ${domain}` };
  const test = `(t.kind == ${quoted(kind)} && t.argument == ${quoted(argument)} && t.source == ${quoted(source)})`;
  return { test, words: `any ${kind} in ${argument}${source && ` from ${source}`}` };
}

/** The same lines for every block of this tool and these rules whose targets are akin. */
export function allowLike(decision: Restricted, { facts, targets, links }: ExaminedCall): AllowLines | undefined {
  const lists = [targets, links].map((all) => all.filter(({ origin }) => origin !== "trusted"));
  const isKept = ({ target, facts }: ExaminedTarget): boolean =>
    !facts.hidden && maskTokens(target.domain) === target.domain;
  const kin = lists.map((all) => new Map(all.map(kinOf).map(({ test, words }) => [test, words])));
  const words = [...new Set(kin.flatMap((each) => [...each.values()]))].sort();
  if (!facts.targets || words.length > MAX_TARGETS || !lists.flat().every(isKept)) return undefined;
  const conditions = ["call.targets", "call.links"].map(
    (list, at) => `${list}.all(t, ${['t.origin == "trusted"', ...[...(kin[at]?.keys() ?? [])].sort()].join(" || ")})`,
  );
  const { tool, rule, alsoMatched, cleared } = decision;
  const id = hash("sha256", JSON.stringify([tool, rule, alsoMatched, cleared, conditions]), "hex").slice(0, 12);
  const description = `This tool, where each target and link is ${["the user's", ...words].join(", or ")}. That lets an attack with such targets pass too.`;
  return allowRule(`like-${id}`, decision, conditions, { scope: "like", description: inert(description, 600) })[0];
}

/** The last resort, when nothing narrower was kept. */
export function allowTool(decision: StoredDecision): AllowLines[] {
  return allowRule(decision.id, decision, [], {
    scope: "tool",
    description: "Every call of this tool that these rules stop, attacks too. Add a condition of your own.",
  });
}

export function allowSentences(content: readonly string[]): AllowLines[] {
  const yaml = addition({ sentinel: { allow: { content } } });
  return [{ scope: "sentences", description: "These sentences, in any text.", yaml }];
}

export function allowToolText({ channel, source }: ScreenedText): AllowLines[] {
  const isNamed = (channel === "tool" && source !== "tool") || channel === "tool_descriptions";
  // The list has no way to escape a wildcard.
  if (!isNamed || !/^[\w.:/-]{1,128}$/.test(source)) return [];
  const yaml = addition({ sentinel: { allow: { tools: [source] } } });
  return [{ scope: "tool", description: "All results and descriptions of this tool go unscanned, attacks too.", yaml }];
}
