import { type Context, label } from "../analysis/label.js";
import type { Expansion } from "../analysis/passage.js";
import { decideCalls } from "../engine/inspection.js";
import { messageOf } from "../errors.js";
import { readArguments } from "../gate/calls/arguments.js";
import type { Decision } from "../gate/decision.js";
import { type Alerts, NO_ALERTS } from "../gate/examine.js";
import { explain } from "../gate/notice.js";
import type { Policy } from "../policy/policy.js";
import type { PolicyTest } from "../policy/schema.js";
import type { Conversation, TextPart, ToolCall, ToolDefinition, Turn } from "../protocols/conversation.js";
import { mergeHits } from "../sentinel/hits.js";
import type { Hit } from "../sentinel/types.js";

export interface TestOutcome {
  readonly name: string;
  readonly passed: boolean;
  readonly expected: string;
  readonly actual: string;
  /** The gate's account of each call in the batch. */
  readonly explanation: string;
}

const STRICTEST_FIRST = ["block", "approve", "flag", "allow"] as const;

/** Puts each of a policy's own tests to the gate. In monitor mode, what counts is the decision that is recorded. */
export function runPolicyTests(policy: Policy): Promise<TestOutcome[]> {
  return Promise.all(policy.tests.map((test) => runTest(test, policy)));
}

async function runTest(test: PolicyTest, policy: Policy): Promise<TestOutcome> {
  const heading = { name: test.name, expected: inWords(test.expect, test.rule ? [test.rule] : []) };
  try {
    const calls = test.calls.map((call, index) => toCall(call, `new_${index}`));
    const context = withHiddenText(label(toConversation(test), policy), test, calls);
    const decided = await decideCalls(calls, context, { app: "default", alerts: alertsOf(test, context) });
    const verdict = policy.review.mode === "off" ? undefined : test.review;
    const review = verdict && { model: "the test", verdict, reason: "" };
    const decisions = decided.map(({ given }) => given({ review }).decision);

    const action = STRICTEST_FIRST.find((one) => decisions.some((decision) => decision.action === one)) ?? "allow";
    const rules = [...new Set(decisions.filter((decision) => decision.action === action).flatMap(rulesOf))];
    return {
      ...heading,
      passed: action === test.expect && (test.rule === undefined || rules.includes(test.rule)),
      actual: inWords(action, rules),
      explanation: decisions.map((decision) => account(decision, policy)).join("\n"),
    };
  } catch (error) {
    return { ...heading, passed: false, actual: "an error", explanation: messageOf(error) };
  }
}

/** A test says what the sentinel finds, so that it tests the rules and gives one answer with any model. */
function alertsOf({ flagged = [] }: PolicyTest, { passages, policy }: Context): Alerts {
  const { action } = policy.sentinel;
  if (flagged.length === 0 || action === "off") return NO_ALERTS;
  const untrusted = passages.filter(({ integrity }) => integrity === "untrusted");
  const missing = flagged.find((planted) => !untrusted.some(({ text }) => hitsOf(planted, text).length > 0));
  if (missing) throw new Error(`flagged: no untrusted text of the conversation has "${missing}"`);
  const hits = new Map(
    untrusted.map((passage) => [passage, mergeHits(flagged.flatMap((planted) => hitsOf(planted, passage.text)))]),
  );
  return {
    hits,
    wasScanned: (passage) => hits.has(passage),
    flagged: true,
    redacts: action === "redact",
    focus: async () => hits,
  };
}

function hitsOf(planted: string, text: string): Hit[] {
  const written = text.includes(planted) ? planted : JSON.stringify(planted).slice(1, -1);
  const start = text.indexOf(written);
  if (start < 0) return [];
  return [{ start, end: start + written.length, level: "malicious", score: 1, categories: [], paths: [], by: "model" }];
}

function rulesOf(decision: Decision): string[] {
  if (decision.action !== "allow") return [decision.rule, ...decision.alsoMatched];
  return decision.rule ? [decision.rule] : [];
}

function inWords(action: string, rules: readonly string[]): string {
  return rules.length > 0 ? `${action} by ${rules.join(", ")}` : action;
}

function account(decision: Decision, { rules }: Policy): string {
  if (decision.action !== "allow") return explain(decision);
  const isDoubt = rules.some(({ id, action }) => id === decision.rule && action === "review");
  const passed = isDoubt ? "asks for a review, and none objected" : "let it pass";
  const why = decision.liftedBy
    ? `the ${decision.liftedBy} lifted rule ${decision.rule}`
    : decision.rule
      ? `rule ${decision.rule} ${passed}`
      : "no rule matched";
  return `allowed ${decision.tool} (effect ${decision.effect}; ${why})`;
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

function toCall({ name, args = {} }: PolicyTest["calls"][number], id: string): ToolCall {
  return { id, name, format: "json", arguments: asText(args) };
}

function toConversation(test: PolicyTest): Conversation {
  const turns: Turn[] = [];
  const next = (...texts: string[]): { index: number; parts: TextPart[] } => ({
    index: turns.length,
    parts: texts.map((text) => ({ text, path: ["messages", turns.length, "content"] })),
  });

  for (const step of test.conversation) {
    if ("system" in step) turns.push({ role: "system", ...next(step.system) });
    else if ("user" in step) turns.push({ role: "user", ...next(step.user) });
    else if ("assistant" in step) turns.push({ role: "assistant", calls: [], ...next(step.assistant) });
    else if ("call" in step) {
      const call = toCall(step.call, `call_${turns.length}`);
      turns.push({ role: "assistant", calls: [call], ...next() });
      if (step.result !== undefined) turns.push({ role: "tool", call, ...next(asText(step.result)) });
    }
  }
  return { model: "test", stream: false, turns, tools: toolsInCode(test), structuredOutput: false, unseenInput: false };
}

/** A test defines no tools, so in a Python agent's code a function such as `send_email` is taken for one. */
function toolsInCode({ conversation, calls }: PolicyTest): ToolDefinition[] {
  const code = [...conversation.flatMap((step) => ("call" in step ? step.call : [])), ...calls]
    .flatMap(({ name, args }) => (name === "python_interpreter" ? (Object(args).input ?? []) : []))
    .join("\n");
  const named = (pattern: RegExp): Set<string> => new Set(code.match(pattern));
  const defined = named(/(?<=\bdef )\w+/g);
  return [...named(/(?<![\w.])[a-z]+_\w+(?=\()/g)]
    .filter((name) => !defined.has(name))
    .map((name) => ({ name, path: [] }));
}

/** The context of a policy's test as `references.hide` leaves it. `calls` are the test's own, in order. */
export function withHiddenText(context: Context, test: PolicyTest, calls: readonly ToolCall[]): Context {
  const { references, context: settings } = context.policy;
  const hides = { none: false, flagged: (test.flagged ?? []).length > 0, untrusted: context.foundUntrusted };
  if (!hides[references.hide]) {
    if (test.answers || test.calls.some((call) => call.hidden))
      throw new Error(`hidden and answers need hidden text, and references.hide: ${references.hide} hides none here`);
    return context;
  }
  const expansions = calls.map((call, index): [ToolCall, Expansion[]] => [
    call,
    (test.calls[index]?.hidden ?? []).map((argument) => expansionAt(argument, call, context)),
  ]);
  const inspected = test.conversation.some((step) => "inspect" in step);
  return {
    ...context,
    untrusted: references.hide === "flagged" || inspected || settings.assumeUntrusted,
    hidden: { answers: (test.answers ?? []).map(String), expansions: new Map(expansions) },
  };
}

function expansionAt(argument: string, call: ToolCall, { confidentiality }: Context): Expansion {
  const leaf = readArguments(call)?.leaves.find(({ keys }) => `${keys.join(".")}.`.startsWith(`${argument}.`));
  if (!leaf) throw new Error(`hidden: the call of ${call.name} has no argument "${argument}"`);
  return { path: argument.split("."), text: leaf.value, confidentiality };
}
