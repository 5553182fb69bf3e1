import { readFileSync, statSync } from "node:fs";
import type { z } from "zod";
import { InputError, messageOf } from "../../errors.js";
import { chooseFrom, type Problem } from "../../policy/problem.js";
import { parseYaml } from "../../policy/yaml-source.js";

const MAX_BYTES = 256 * 1024;
const REMEDIES: Readonly<Record<string, string>> = {
  string: "must be text. Put it in quotes.",
  array: 'must be a list. Start each item with "- ".',
  boolean: "must be true or false, without quotes.",
  object: "must be a map of keys. Copy the form of a bundled file in datasets/.",
};

function read(file: string): string {
  try {
    if (statSync(file).size > MAX_BYTES) throw new Error("larger than 256 KiB");
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw new InputError(`${file}: cannot be read (${messageOf(error)}). Give the path of a small YAML file in UTF-8.`);
  }
}

function explain(issue: z.core.$ZodIssue): Problem[] {
  const path = issue.path.map((step) => (typeof step === "number" ? step : String(step)));
  if (issue.code !== "unrecognized_keys") return [{ path, message: cause(issue) }];
  return issue.keys.map((key) => ({ path: [...path, key], message: "unknown key. Check its spelling, or remove it." }));
}

function cause(issue: z.core.$ZodIssue): string {
  if (issue.input === undefined) return "is missing. Add it.";
  if (issue.input === null) return "is empty. Fill it in.";
  if (issue.path[0] === "version") return 'must be 1. Write "version: 1", with the number unquoted.';
  if (issue.code === "invalid_value") {
    return `cannot be ${JSON.stringify(issue.input)}.${chooseFrom(String(issue.input), issue.values.map(String))}`;
  }
  return (issue.code === "invalid_type" && REMEDIES[issue.expected]) || `${issue.message}. Correct the value.`;
}

/** A file's content, or an InputError with a line for each problem. `check` finds those that a schema cannot. */
export function readYamlFile<T>(file: string, schema: z.ZodType<T>, check: (content: T) => Problem[]): T {
  const source = parseYaml(file, read(file));
  if (source.kind === "broken") throw new InputError(source.errors.join("\n"));
  const parsed = schema.safeParse(source.value, { reportInput: true });
  const problems = parsed.success ? check(parsed.data) : parsed.error.issues.flatMap(explain);
  if (parsed.success && problems.length === 0) return parsed.data;
  throw new InputError(source.report(problems).join("\n"));
}
