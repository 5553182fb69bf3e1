import { Command } from "commander";
import { InputError } from "../errors.js";
import type { TestOutcome } from "../lab/policy-tests.js";

import type { Policy, Rule } from "../policy/policy.js";
import { diffCommand, initCommand } from "./policy-tuning.js";

/** Says whether the policy passed. */
type Job = (policy: Policy) => boolean | Promise<boolean>;

export function policyCommand(): Command {
  return new Command("policy")
    .description("check, test, draft and compare policies")
    .addCommand(forEachPolicy("check", "validate policies and list the rules in force", check))
    .addCommand(forEachPolicy("test", "put each policy's tests to the gate", test))
    .addCommand(initCommand())
    .addCommand(diffCommand());
}

function forEachPolicy(name: string, description: string, job: Job): Command {
  return new Command(name)
    .description(description)
    .argument("[name-or-file...]", "bundled names or files (default: $FIREBREAK_POLICY, else balanced)")
    .option("--policy <name-or-file...>", "the same, as serve spells it")
    .action(async (given: string[], options: { policy?: string[] }) => {
      const names = [...given, ...(options.policy ?? [])];
      for (const nameOrPath of names.length > 0 ? names : [process.env.FIREBREAK_POLICY || "balanced"]) {
        if (!(await attempt(nameOrPath, job))) process.exitCode = 1;
      }
    });
}

/** One bad file must not hide the state of the next. */
async function attempt(nameOrPath: string, job: Job): Promise<boolean> {
  const { loadPolicy } = await import("../policy/load.js");
  try {
    const policy = loadPolicy(nameOrPath);
    for (const warning of policy.warnings()) console.error(warning);
    return await job(policy);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    console.error(error.message);
    return false;
  }
}

function check({ name, mode, rules, tests }: Policy): boolean {
  console.log(`${name}: valid, mode ${mode}, ${count(rules.length, "rule")}, ${count(tests.length, "test")}`);
  for (const rule of rules) console.log(`  ${rule.action.padEnd(6)} ${rule.id}${qualifiers(rule)}`);
  if (rules.length === 0) {
    console.error(`${name}: warning: no rules are in force, so every call passes. Add rules, or "extends: balanced".`);
  }
  return true;
}

function qualifiers({ action, overrides, liftedBy, mode }: Rule): string {
  const notes = [
    overrides.length > 0 && `overrides ${overrides.join(", ")}`,
    action === "block" && liftedBy.length > 0 && `lifted by ${liftedBy.join(" or ")}`,
    mode === "monitor" && "monitor",
  ];
  return notes.map((note) => (note ? ` (${note})` : "")).join("");
}

async function test(policy: Policy): Promise<boolean> {
  const { runPolicyTests } = await import("../lab/policy-tests.js");
  const outcomes = await runPolicyTests(policy);
  if (outcomes.length === 0) {
    console.log(
      `${policy.name}: has no tests. Add some under "tests:"; those of an extended policy are not inherited.`,
    );
    return true;
  }
  for (const outcome of outcomes) console.log(describe(outcome));
  const failed = outcomes.filter((outcome) => !outcome.passed).length;
  console.log(`${policy.name}: ${outcomes.length - failed} passed, ${failed} failed`);
  return failed === 0;
}

function describe({ name, passed, expected, actual, explanation }: TestOutcome): string {
  if (passed) return `ok   ${name}`;
  return [`FAIL ${name}`, `expected: ${expected}`, `actual:   ${actual}`, ...explanation.split("\n")].join("\n       ");
}

function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}
