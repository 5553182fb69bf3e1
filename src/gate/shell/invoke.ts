import { lastSegment } from "./addresses.js";
import { readCall } from "./arguments.js";
import { assign, BUILTINS, isAssignment } from "./builtins.js";
import { runFile, runText } from "./effects.js";
import { perform } from "./perform.js";
import { programTable } from "./programs.js";
import { type Context, subshell } from "./scope.js";
import { unseen, type Value, weight } from "./value.js";

const SYSTEM_DIRECTORY = /^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin\/[^/]+$/;

/** Runs a simple command whose words are already expanded. */
export function runWords(words: readonly Value[], context: Context): Value | undefined {
  for (const word of words) context.analysis.spend(weight(word));
  context.analysis.spend(weight(context.stdin));
  return context.analysis.nested(() => {
    // Wrappers such as env and sudo take assignments before the program's name.
    const start = words.findIndex((word) => !isAssignment(word));
    const inner = start > 0 ? subshell(context) : context;
    for (const word of words.slice(0, Math.max(start, 0))) assign(word, inner);
    const name = words[start];
    return name && runProgram(name, words.slice(start + 1), inner);
  });
}

function runProgram(path: Value, args: readonly Value[], context: Context): Value | undefined {
  const table = programTable(context.analysis.vocabulary);
  const base = lastSegment(path).text;
  // python3.12 is python, and mkfs.ext4 is mkfs. Some file systems ignore letter case.
  const lower = base.toLowerCase();
  const spellings = [base, lower, lower.split(".", 1)[0] ?? "", /^[a-z]+(?=[\d.]+$)/.exec(lower)?.[0] ?? ""];
  const byPath = path.text.includes("/") && !SYSTEM_DIRECTORY.test(path.text);
  const known = spellings.slice(0, byPath && /\.[a-z]/.test(lower) ? 2 : 4).find((name) => table.has(name));
  const hidden = /[$`*?]|\[./.test(base) || (path.dynamic && !/^\$\{?\w+\}?\//.test(path.text));

  if (hidden) {
    if (path.downloads?.length) runText(path, "script", context);
    else context.analysis.add("execute", "command", unseen(path.text));
  } else if (byPath) {
    const inner = subshell(context);
    inner.scope.setArguments(args);
    runFile(path, undefined, inner);
  }
  const builtin = BUILTINS.get(base);
  if (builtin) return builtin(args, context);
  const call = readCall(known ?? base, args, table);
  const { first, last, operands, always, bare } = call.program;
  const described = first ?? last ?? operands ?? always ?? bare;
  if (!described && !hidden && !byPath) context.analysis.add("execute", "command", { text: base, dynamic: false });
  return perform(call, context);
}
