import { type AndOr, type Command, type For, forEachChild, type Pipeline, parse, type SyntaxNode } from "unbash";
import { LIMITS } from "./analysis.js";
import { assign } from "./builtins.js";
import { expandParts, expandText, expandWord } from "./expand.js";
import { redirected } from "./redirects.js";
import { type Context, subshell } from "./scope.js";
import { join, literal, unseen, type Value, weight } from "./value.js";

export function runSource(source: string, context: Context): Value | undefined {
  context.analysis.admit(source);
  if (source.split("<<").length > LIMITS.heredocs) throw new RangeError("too many here-documents");
  return runNode(parse(source.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n")), context);
}

export function runNode(node: SyntaxNode, context: Context): Value | undefined {
  const output = context.analysis.nested(() => visit(node, context));
  context.analysis.spend(output?.downloads?.length ?? 0);
  return output;
}

/** A shell may outlive the call, so a function that is only defined counts as if it ran. */
export function runUncalledFunctions(context: Context): void {
  for (const { body, called } of context.functions.values()) if (!called) runNode(body, subshell(context));
}

function visit(node: SyntaxNode, context: Context): Value | undefined {
  switch (node.type) {
    case "Script":
      if (node.errors?.length) context.analysis.understood = false;
      return runChildren(node, context);
    case "Statement":
      return runNode(node.command, node.background ? subshell(context) : context);
    case "Command":
      return redirected(node.redirects, context, (inner) => runCommand(node, inner));
    case "Redirected":
      return redirected(node.redirects, context, (inner) => runNode(node.command, inner));
    case "Pipeline":
      return runPipeline(node, context);
    case "AndOr":
      return runAndOr(node, context);
    case "For":
      return runFor(node, context);
    case "Subshell":
    case "Coproc":
      return runChildren(node, subshell(context));
    case "If":
    case "Elif":
    case "Case":
      return runChildren(node, context, (child) => inBranch(context, (branch) => runNode(child, branch)));
    case "While":
    case "Select":
    case "ArithmeticFor":
      return inBranch(context, (branch) => runChildren(node, branch));
    case "Function": {
      const replaced = context.functions.get(node.name.value);
      context.functions.set(node.name.value, { body: node.body, called: false });
      // The new definition may sit in a branch that never runs.
      return replaced && runNode(replaced.body, subshell(context));
    }
    case "Word":
      return unseen("", [expandText(node, context)]);
    case "CommandExpansion":
    case "ProcessSubstitution":
      return expandParts([node], context);
    default:
      return runChildren(node, context);
  }
}

function runChildren(
  node: SyntaxNode,
  context: Context,
  run = (child: SyntaxNode): Value | undefined => runNode(child, context),
): Value | undefined {
  const outputs: (Value | undefined)[] = [];
  forEachChild(node, (child) => outputs.push(run(child)));
  return concatenate(outputs, context);
}

function concatenate(outputs: readonly (Value | undefined)[], context: Context): Value | undefined {
  const present = outputs.filter((output) => output !== undefined);
  if (present.length < 2) return present[0];
  for (const output of present) context.analysis.spend(weight(output));
  return join(present);
}

function inBranch(context: Context, run: (branch: Context) => Value | undefined): Value | undefined {
  const branch = subshell(context);
  const output = run(branch);
  context.scope.absorb(branch.scope);
  return output && unseen(output.text, [output]);
}

function runPipeline({ commands }: Pipeline, context: Context): Value | undefined {
  let stdin = context.stdin;
  for (const command of commands) {
    stdin = runNode(command, { ...(commands.length > 1 ? subshell(context) : context), stdin });
  }
  return stdin;
}

function runAndOr({ commands, operators }: AndOr, context: Context): Value | undefined {
  // Each command of an && chain runs only if those before it did, so they share one branch.
  let branch = context;
  const outputs = commands.map((command, index) => {
    const output = runNode(command, branch);
    if (operators[index] !== "&&" || operators[index - 1] !== "&&") {
      if (branch !== context) context.scope.absorb(branch.scope);
      branch = subshell(context);
    }
    return output;
  });
  return concatenate(outputs, context);
}

function runFor({ name, wordlist, body }: For, context: Context): Value | undefined {
  const items = wordlist?.flatMap((word) => expandWord(word, context)) ?? [];
  const outputs = (items.length > 0 ? items : [unseen(`$${name.value}`)]).map((item) => {
    context.scope.set(name.value, item);
    return runNode(body, context);
  });
  return concatenate(outputs, context);
}

function runCommand(command: Command, context: Context): Value | undefined {
  const words = [...(command.name ? [command.name] : []), ...command.args].flatMap((word) =>
    word.type === "Word" ? expandWord(word, context) : [assignment(word, context)],
  );
  const assignments = command.prefix.filter((prefix) => prefix.type === "Assignment");
  // Assignments before a program's name are for that program alone.
  const inner = words.length > 0 && assignments.length > 0 ? subshell(context) : context;
  for (const each of assignments) assign(assignment(each, inner), inner);
  const defined = context.functions.get(words[0]?.text ?? "");
  if (!defined) return context.shell.runWords(words, inner);
  defined.called = true;
  const output = inBranch(inner, (branch) => {
    branch.scope.setArguments(words.slice(1));
    return runNode(defined.body, branch);
  });
  // The definition may never have run, and then the name is the program's.
  return concatenate([output, context.shell.runWords(words, inner)], context);
}

function assignment(node: Extract<SyntaxNode, { type: "Assignment" }>, context: Context): Value {
  const { name, value, append, index } = node;
  const words = value.type === "Word" ? [value] : value.elements;
  const added = join(
    words.map((word) => expandText(word, context)),
    " ",
  );
  if (index) return join([literal(`${name}=`), unseen(`$${name}`, [expandText(index, context), added])]);
  const before = append ? [context.scope.get(name) ?? unseen(`$${name}`)] : [];
  const gap = append && value.type === "ArrayValue" ? " " : "";
  return join([literal(`${name}=`), ...before, literal(gap), added]);
}
