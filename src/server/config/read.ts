import type { z } from "zod";
import { InputError } from "../../errors.js";
import { readSettings } from "../../policy/files.js";
import { chooseFrom, didYouMean, type Problem } from "../../policy/problem.js";
import { parseYaml } from "../../policy/yaml-source.js";

/**
 * Reads an operator's YAML file. It and `check` throw an InputError that lists every problem, one a line, each led by
 * its place. `parts` has the schema of what lies under each key, for the hint on an unknown key there.
 */
export function readFileOf<Schema extends z.ZodObject>(
  file: string,
  schema: Schema,
  parts: Readonly<Record<string, z.ZodObject>>,
): { data: z.infer<Schema>; check(problems: readonly Problem[]): void } {
  const source = parseYaml(file, textOf(file));
  if (source.kind === "broken") throw new InputError(source.errors.join("\n"));
  const refusal = (problems: readonly Problem[]): InputError => new InputError(source.report(problems).join("\n"));
  const { data, error } = schema.safeParse(source.value, { reportInput: true });
  if (error) throw refusal(error.issues.flatMap((issue) => explain(issue, parts[String(issue.path[0])] ?? schema)));
  return {
    data,
    check(problems) {
      if (problems.length > 0) throw refusal(problems);
    },
  };
}

function textOf(file: string): string {
  try {
    return readSettings(file);
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${file}: ${error.message}`) : error;
  }
}

/** Values are not echoed, apart from a kind or a role: any other may be a key in the wrong place. */
function explain(issue: z.core.$ZodIssue, within: z.ZodObject): Problem[] {
  const path = issue.path.map((step) => (typeof step === "number" ? step : String(step)));
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys(within.shape);
    const hint = (key: string): string => didYouMean(key, known) || ` The keys here are: ${known.join(", ")}.`;
    return issue.keys.map((key) => ({ path: [...path, key], message: `unknown key.${hint(key)}` }));
  }
  if (issue.code === "invalid_value" && (path.at(-1) === "kind" || path.at(-1) === "role")) {
    const choices = chooseFrom(String(issue.input ?? ""), issue.values.map(String));
    return [{ path, message: `is ${issue.input ? "unknown" : "missing"}.${choices}` }];
  }
  return [{ path, message: issue.input === undefined ? `is missing. It ${issue.message}` : issue.message }];
}
