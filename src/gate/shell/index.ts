import type { ShellVocabulary } from "../../policy/shell-vocabulary.js";
import type { ShellAction, ShellAnalysis } from "./action.js";
import { Analysis } from "./analysis.js";
import { scanCode } from "./code.js";
import { runWords } from "./invoke.js";
import { type Context, Scope } from "./scope.js";
import { literal } from "./value.js";
import { runNode, runSource, runUncalledFunctions } from "./walk.js";

export type { ShellAction, ShellAnalysis } from "./action.js";

/** What a Bash command line, or a program with its arguments, does and to what. Never throws. */
export function analyseShell(command: string | readonly string[], vocabulary: ShellVocabulary): ShellAnalysis {
  return analyse(vocabulary, (context) => {
    if (typeof command === "string") runSource(command, context);
    else runWords(command.map(literal), context);
  });
}

/** What interpreter code plainly does. Code past a limit counts as code that cannot be seen. Never throws. */
export function analyseCode(code: string, vocabulary: ShellVocabulary): ShellAction[] {
  const { actions, understood } = analyse(vocabulary, (context) => scanCode(code, context));
  return understood ? actions : [...actions, { effect: "execute", kind: "command", value: "-", dynamic: true }];
}

function analyse(vocabulary: ShellVocabulary, run: (context: Context) => void): ShellAnalysis {
  const analysis = new Analysis(vocabulary);
  const shell = { runNode, runSource, runWords };
  const context: Context = { analysis, scope: new Scope(), functions: new Map(), shell };
  try {
    run(context);
    runUncalledFunctions(context);
  } catch {
    // A passed limit, or a fault in the parser: either way the caller must not rely on the actions.
    analysis.understood = false;
  }
  return { actions: analysis.actions, understood: analysis.understood, files: analysis.files };
}
