import { type ASTNode, type TypeError as CelTypeError, ParseError, type ParseResult } from "@marcbachmann/cel-js";
import { InputError } from "../../errors.js";
import { perObject } from "../../lazy.js";

import type { Facts } from "../facts.js";
import { chooseFrom, didYouMean } from "../problem.js";
import { createEnvironment, LINEAR_MATCHES } from "./environment.js";
import { descendants, lint, unknownField } from "./lint.js";
import { byOutline } from "./outlines.js";
import { fieldNames } from "./types.js";
import { view } from "./views.js";

export class ConditionError extends InputError {
  constructor(readonly causes: readonly string[]) {
    super(causes.join("\n"));
  }
}

const ENVIRONMENT = createEnvironment();
/** All rules of one decision share it. */
const viewOf = perObject((facts: Facts) => view("Facts", facts));

/** Checks a rule's `when` against the facts, and throws a ConditionError if it is wrong. */
export function compileCondition(source: string): (facts: Facts) => boolean {
  const program = parse(source);
  const nodes = descendants(program.ast);
  for (const node of nodes) {
    if (node.op === "rcall" && node.args[0] === "matches") node.args[0] = LINEAR_MATCHES;
  }

  const { type, error } = program.check();
  if (error) throw new ConditionError([typeMistake(error)]);
  const mistakes = nodes.flatMap(lint);
  if (type !== "bool" && type !== "dyn") {
    mistakes.push(`must be true or false, but gives ${type}. Compare it with something, or use exists() on a list.`);
  }
  if (mistakes.length > 0) throw new ConditionError(mistakes);

  return byOutline(nodes, (facts) => {
    const result: unknown = program(viewOf(facts));
    if (typeof result !== "boolean") throw new TypeError("the condition gave neither true nor false");
    return result;
  });
}

function parse(source: string): ParseResult {
  try {
    return ENVIRONMENT.parse(source);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    const rest = source.slice(error.range?.start).trim().slice(0, 30);
    const place = rest ? `at ${JSON.stringify(rest)}` : "at its end";
    const remedy = "Close every bracket and quote; the operators are ==, !=, &&, || and !.";
    throw new ConditionError([`invalid CEL ${place}: ${error.summary}. ${remedy}`]);
  }
}

function typeMistake(error: ParseError | CelTypeError): string {
  const node = error.node as ASTNode | undefined;
  if (error.code === "unknown_variable" && node?.op === "id") {
    return `unknown name "${node.args}" (text needs quotes).${chooseFrom(node.args, fieldNames("Facts"))}`;
  }
  const [field] = node?.op === "." ? unknownField(...node.args) : [];
  if (field) return field;

  const called = node?.op === "call" || node?.op === "rcall" ? node.args[0] : undefined;
  const functions = ENVIRONMENT.getDefinitions().functions.map(({ name }) => name);
  if (called && !functions.includes(called)) return `unknown function "${called}".${didYouMean(called, functions)}`;
  return `${error.summary.replace(LINEAR_MATCHES, "matches")}. Check the types of the values there.`;
}
