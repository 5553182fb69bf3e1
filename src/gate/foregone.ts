import type { Context } from "../analysis/label.js";
import { lexiconOf } from "../analysis/lexicon.js";
import { lazy } from "../lazy.js";
import { type CallFacts, type Effect, partly } from "../policy/facts.js";
import type { Policy, Rule } from "../policy/policy.js";
import type { ToolDefinition } from "../protocols/conversation.js";
import { hasRole } from "./calls/arguments.js";
import { inferEffect } from "./calls/effect.js";
import { type Profiler, profiler } from "./calls/profile.js";
import { evaluate, RuleFacts } from "./decide.js";
import type { Alerts } from "./examine.js";
import { surroundingFacts } from "./examine.js";
import { historyOf } from "./facts.js";

/** The tools that some rule would block now whatever their arguments, with no exception that could apply. */
export function foregoneTools(context: Context, app: string, alerts: Alerts): ToolDefinition[] {
  const { policy, conversation } = context;
  const profile = profiler(context);
  // A real reply has a batch too, so a rule that reads one gives no answer here.
  const shared = { ...surroundingFacts(context, app, alerts.flagged), batch: undefined as never };
  const evidence = { shared, history: lazy(() => historyOf(context, profile)) };
  return conversation.tools.filter((tool) => {
    const rules = policy.rules.filter((rule) => rule.appliesTo(tool.name));
    const facts = new RuleFacts(partly(knownOf(tool, policy, profile)), evidence);
    const isExcepted = ({ id }: Rule): boolean =>
      rules.some((rule) => rule.overrides.includes(id) && evaluate(rule, facts) !== false);
    return rules.some(
      (rule) => rule.action === "block" && rule.mode === "enforce" && evaluate(rule, facts) && !isExcepted(rule),
    );
  });
}

function knownOf(tool: ToolDefinition, policy: Policy, profile: Profiler): Partial<CallFacts> {
  const entry = policy.tool(tool.name);
  const { properties }: { properties?: unknown } = Object(tool.parameters);
  const parameters = Object.keys(Object(properties));
  const takesNothing = properties !== undefined && parameters.length === 0;
  return {
    name: tool.name,
    readable: true,
    declared: entry !== undefined,
    effect: entry?.effect ?? fixedEffect(tool, parameters, policy),
    ...(holdsNoTarget(tool, profile) && { targets: [], acts_on: [] }),
    ...(takesNothing && { args: {}, targets: [], acts_on: [], links: [] }),
  };
}

/** The inferred effect, unless an argument picks the operation. */
function fixedEffect(tool: ToolDefinition, parameters: readonly string[], policy: Policy): Effect | undefined {
  const lexicon = lexiconOf(policy);
  const picks = (key: string): boolean =>
    (["operation", "query"] as const).some((role) => hasRole({ keys: [key], value: "" }, role, lexicon));
  return parameters.some(picks) ? undefined : inferEffect({ name: tool.name, leaves: [], tool }, lexicon).effect;
}

/** Between them, these give a target in any argument that can hold one. */
const SAMPLES = new Map<unknown, readonly unknown[]>([
  ["string", ["ann@corp.example", "--- a/notes.txt\n+++ b/notes.txt\n@@ -1 +1 @@\n-a\n+b\n"]],
  ["integer", [1]],
  ["number", [1]],
  ["boolean", [true]],
]);

/** Whether no call that keeps to the tool's schema has a target. Any doubt, such as a nested object, says no. */
export function holdsNoTarget({ name, parameters }: ToolDefinition, profile: Profiler): boolean {
  const { properties, additionalProperties }: Record<string, unknown> = Object(parameters);
  if (properties === undefined || additionalProperties) return false;
  return Object.entries(Object(properties)).every(([key, schema]) =>
    samplesOf(schema)?.every((value) => {
      const { effect, targets } = profile({
        id: "",
        name,
        format: "json",
        arguments: JSON.stringify({ [key]: value }),
      });
      return effect !== "execute" && targets.length === 0;
    }),
  );
}

function samplesOf(schema: unknown): readonly unknown[] | undefined {
  const { type, items, enum: choices }: Record<string, unknown> = Object(schema);
  if (Array.isArray(choices)) return choices;
  return type === "array" ? samplesOf(items) : SAMPLES.get(type);
}
