import { forEachChild, type ParameterExpansionPart, type SyntaxNode, type Word, type WordPart } from "unbash";
import { type Context, subshell } from "./scope.js";
import { join, literal, splitFields, unseen, type Value, weight } from "./value.js";

/** A word as one value, as in an assignment. */
export function expandText(word: Word, context: Context): Value {
  return word.parts ? expandParts(word.parts, context) : literal(word.value);
}

export function expandParts(parts: readonly WordPart[], context: Context): Value {
  return join(parts.map((part) => expandPart(part, context)));
}

/** A word as the arguments that it becomes, after brace expansion and field splitting. */
export function expandWord(word: Word, context: Context): Value[] {
  if (!word.parts) return [literal(word.value)];
  let variants = [literal("")];
  for (const part of word.parts) {
    const choices = braceChoices(part, context) ?? [markFields(part, expandPart(part, context))];
    variants = variants.flatMap((head) => choices.map((choice) => append(head, choice, context)));
  }
  return variants.flatMap((variant) =>
    variant.text.includes(FIELD_BREAK)
      ? variant.text.split(FIELD_BREAK).flatMap((text) => (text === "" ? [] : [{ ...variant, text }]))
      : [variant],
  );
}

/** No argument can hold NUL, so it is free to mark where a word splits. */
const FIELD_BREAK = "\0";
const SPLIT_PARTS = new Set(["SimpleExpansion", "ParameterExpansion", "CommandExpansion"]);
const QUOTED_LIST = /^"\$(@|\{@\}|\{\w+\[@\]\})"$/;

function markFields(part: WordPart, value: Value): Value {
  const splits = SPLIT_PARTS.has(part.type) || QUOTED_LIST.test(part.text);
  if (!splits || (value.dynamic && !QUOTED_LIST.test(part.text))) return value;
  return { ...value, text: value.text.replace(/\s+/g, FIELD_BREAK) || FIELD_BREAK };
}

function append(head: Value, tail: Value, context: Context): Value {
  context.analysis.spend(weight(head) + weight(tail));
  return join([head, tail]);
}

function braceChoices(part: WordPart, context: Context): Value[] | undefined {
  if (part.type !== "BraceExpansion") return undefined;
  const inner = part.text.slice(1, -1);
  if (/^\d+\.\.\d+$/.test(inner)) return [literal(part.text)];
  if (/[{$`"'\\]/.test(inner) || !inner.includes(",")) return [opaque(part, context)];
  return inner.split(",").map(literal);
}

function expandPart(part: WordPart, context: Context): Value {
  const value = context.analysis.nested(() => partValue(part, context));
  context.analysis.spend(weight(value));
  return value;
}

function partValue(part: WordPart, context: Context): Value {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return literal(part.value);
    case "DoubleQuoted":
    case "LocaleString":
      return expandParts(part.parts, context);
    case "SimpleExpansion":
      return variable(part.text.slice(1), context) ?? unseen(part.text);
    case "ParameterExpansion":
      return parameter(part, context);
    case "CommandExpansion": {
      const output = part.script && context.shell.runNode(part.script, subshell(context));
      return output && !output.dynamic ? literal(output.text.trimEnd()) : unseen(part.text, [output]);
    }
    case "ProcessSubstitution": {
      const stdin = part.operator === ">" ? unseen(part.text, [context.stdin]) : context.stdin;
      const output = part.script && context.shell.runNode(part.script, { ...subshell(context), stdin });
      const path = `/dev/fd/${context.analysis.files.size + 63}`;
      context.analysis.files.set(path, output && !output.dynamic ? output : unseen(part.text, [output]));
      return literal(path);
    }
    case "Glob":
    case "ExtendedGlob":
    case "BraceExpansion":
      return /[$`]/.test(part.text) ? opaque(part, context) : literal(part.text);
    case "ArithmeticExpansion":
      return opaque(part, context);
  }
}

function variable(name: string, { scope }: Context): Value | undefined {
  const value = scope.get(name === "*" ? "@" : name);
  if (value) return value;
  if (name === "HOME") return literal("~");
  if (name === "IFS") return literal(" ");
  return name === "PWD" ? scope.directory : undefined;
}

function parameter(part: ParameterExpansionPart, context: Context): Value {
  const value = variable(part.parameter, context);
  const whole = !part.prefix && (!part.index || /^[@*]$/.test(part.index.text));
  const { operation } = part;
  const keepsValue = !operation || (operation.type === "Default" && !operation.operator.endsWith("+"));
  if (value && whole && keepsValue && (!operation || splitFields(value).length > 0)) return value;
  return unseen(part.text, [value, opaque(part, context)]);
}

/** An expansion that is not worked out. The commands inside it run all the same. */
function opaque(part: WordPart, context: Context): Value {
  const outputs: (Value | undefined)[] = [];
  forEachChild(part, (child: SyntaxNode) => outputs.push(context.shell.runNode(child, subshell(context))));
  return unseen(part.text, outputs);
}
