import { lazy, memo, perObject } from "../../lazy.js";
import { detached, TextCache } from "../../text/cache.js";
import { wordsOf } from "../../text/words.js";
import type { Conversation, ResultTurn, ToolCall, ToolDefinition } from "../conversation.js";
import { tryParseJson } from "../json-parse.js";
import { isObject } from "../json-shape.js";
import { Budget, LIMITS } from "./budget.js";
import { Evaluator, type Signatures } from "./evaluator.js";
import type { Script } from "./findings.js";
import { isInner } from "./inner-call.js";
import { readJavaScript } from "./javascript.js";
import { mayReach, namesIn } from "./names.js";
import { readPython } from "./python.js";
import type { Language, Node } from "./syntax.js";

export type { Script, Shown } from "./findings.js";
export { type InnerCall, isInner, outerOf } from "./inner-call.js";

/** The code that a call hands to an interpreter with tools. */
interface Code {
  readonly language: Language;
  readonly text: string;
  /** The tool is known to offer other tools. If not, it counts as such only where its code calls one. */
  readonly offersTools: boolean;
}

/** What the code in a conversation's calls can do. */
export interface Scripts {
  /** Of a call in the history, or one that `readBatch` was given. Nothing for a call that runs no such code. */
  of(call: ToolCall): Script | undefined;
  /** Reads calls that follow the history, in order. */
  readBatch(calls: readonly ToolCall[]): void;
  /** A call, and after it those that its code makes. */
  spread(call: ToolCall): readonly ToolCall[];
}

const CODE_AGENT = "python_interpreter";
/** What a Python agent prints or answers with is no action. */
const ANSWERS = "final_answer";
const USES_TOOLS = /\bALL_TOOLS\b|\btools(?:\??\.\w+\s*\(|\[)|[(=]\s?tools\b/;
const SHELL = /\b(?:shell|bash|zsh|sh|powershell|terminal|commands?)\b/i;
const FAILURE = /error|exception|traceback|script (?:failed|terminated|running)|aborted/i;

export const scriptsIn = perObject((conversation: Conversation): Scripts => {
  const scripts = new Map<ToolCall, Script>();
  const toolOf = memo((name: string) => conversation.tools.findLast((tool) => tool.name === name));
  const interpreters = memo((name: string) => interpreterOf(name, toolOf(name)));
  const codeOf = (call: ToolCall): Code | undefined => {
    const interpreter = interpreters(call.name);
    return interpreter && codeIn(call, interpreter, toolOf(call.name) !== undefined);
  };
  const signatures = signaturesOf(toolOf);

  /** Reads the history, and gives the way to read on from there. */
  function replay(): (call: ToolCall) => void {
    const evaluators = new Map<string, Evaluator>();
    const budget = new Budget();
    /** An ordinary interpreter's code, which matters only once some of it names a tool. */
    let waiting: (() => void)[] | undefined = [];
    const read = (call: ToolCall, results: readonly ResultTurn[] = []): void => {
      const code = codeOf(call);
      if (!code) return;
      const names: Signatures =
        code.language === "python" ? (name) => (name === call.name ? undefined : signatures(name)) : () => undefined;
      const run = (): void => evaluate(call, code, names, results);
      if (waiting && code.language === "python" && !code.offersTools && !namesIn(code.text).some(names))
        return void waiting.push(run);
      for (const each of [...(waiting ?? []), run]) each();
      waiting = undefined;
    };
    const evaluate = (call: ToolCall, code: Code, names: Signatures, results: readonly ResultTurn[]): void => {
      const evaluator = evaluators.get(call.name) ?? new Evaluator(code.language, names, budget);
      evaluators.set(call.name, evaluator);
      const script = scriptOf(call, code, evaluator, results.length === 0 || results.some(showsFailure));
      if (script && !scripts.has(call)) scripts.set(call, script);
    };
    const results = new Map<ToolCall | undefined, ResultTurn[]>();
    for (const turn of conversation.turns) {
      if (turn.role === "tool" && !results.get(turn.call)?.push(turn)) results.set(turn.call, [turn]);
    }
    for (const turn of conversation.turns) {
      for (const call of turn.role === "assistant" ? turn.calls : []) read(call, results.get(call));
    }
    return read;
  }

  const first = lazy(replay);
  let isFirstUsed = false;
  const of = (call: ToolCall): Script | undefined => {
    if (isInner(call) || !interpreters(call.name)) return undefined;
    first();
    return scripts.get(call);
  };
  return {
    of,
    readBatch(calls) {
      if (!calls.some(codeOf)) return;
      // Another choice, or a retry, follows the same history and not the batch before it.
      const read = isFirstUsed ? replay() : first();
      isFirstUsed = true;
      for (const call of calls) read(call);
    },
    spread: (call) => [call, ...(of(call)?.calls ?? [])],
  };
});

/**
 * The calls of each turn, with those that their code makes. Code is not run, so a call in a branch that never ran
 * counts too.
 */
export const callsIn = perObject((conversation: Conversation): readonly (readonly ToolCall[])[] => {
  const { of, spread } = scriptsIn(conversation);
  return conversation.turns.map((turn) =>
    turn.role !== "assistant" ? [] : turn.calls.some(of) ? turn.calls.flatMap(spread) : turn.calls,
  );
});

function showsFailure({ failed, parts }: ResultTurn): boolean {
  return failed === true || FAILURE.test(parts[0]?.text ?? "");
}

function scriptOf(call: ToolCall, code: Code, evaluator: Evaluator, failed: boolean): Script | undefined {
  const { language, text, offersTools } = code;
  const program = parse(code);
  const isTool = (name: string): boolean =>
    language === "javascript" ? name === "tools" : !!evaluator.signatures(name) || evaluator.holdsCode(name);
  const reaches = program !== undefined || mayReach(text, language, isTool);
  const found = evaluator.step(call, program, failed, offersTools);
  const calls = found.calls.filter(({ name }) => language === "javascript" || name !== ANSWERS);
  if (!offersTools && calls.length === 0) return undefined;
  // An ordinary interpreter may have a function of its own by a tool's name.
  const reachesOut = found.reachesOut || found.unreadable || (!offersTools && language === "python");
  return { ...found, calls, reachesOut, unreadable: found.unreadable && reaches };
}

const PROGRAMS = new TextCache<{ readonly program?: Node }>(16 * 1024 * 1024);
const READERS = { javascript: readJavaScript, python: readPython };

function parse({ language, text }: Code): Node | undefined {
  if (text.length > LIMITS.characters) return undefined;
  const read = READERS[language];
  const known = PROGRAMS.get(text, read);
  if (known) return known.program;
  const own = detached(text);
  let program: Node | undefined;
  try {
    program = read(own);
  } catch {
    // A syntax error, or nesting that fills the stack.
  }
  return PROGRAMS.set(own, read, { program }, 24 * own.length).program;
}

/** By the tool's definition. A policy's test has none, and nor have many traces, so there the name must do. */
function interpreterOf(name: string, tool: ToolDefinition | undefined): Omit<Code, "text"> | undefined {
  const words = wordsOf(name);
  const description = tool?.description?.text.slice(0, 2000) ?? "";
  if (words.some((word) => /^i?python$/.test(word))) return { language: "python", offersTools: name === CODE_AGENT };
  const offersTools =
    /\b(?:(?:java|type)script|js)\b/i.test(description) && /`tools`|\btools(?:\.\w| object)/.test(description);
  // A shell can be called `exec` too, and a command line can be valid JavaScript.
  const runsJavaScript =
    words.some((word) => /^(?:js|javascript|node)$/.test(word)) ||
    /^[^.]{0,60}\bjavascript\b/i.test(description) ||
    (words.at(-1) === "exec" && !SHELL.test(description));
  return offersTools || runsJavaScript ? { language: "javascript", offersTools } : undefined;
}

function codeIn(call: ToolCall, { language, offersTools }: Omit<Code, "text">, isDefined: boolean): Code | undefined {
  const data = call.format === "text" ? { input: call.arguments } : tryParseJson(call.arguments, 4);
  const [entry, another] = Object.entries(isObject(data) ? data : {}).filter(([, value]) => typeof value === "string");
  if (!entry || another || !/^(?:input|code|source|script)$/.test(entry[0])) return undefined;
  const text = String(entry[1]);
  // An agent that calls tools by JSON has a plain interpreter of the same name, which takes `code`.
  if (language === "python") return { language, text, offersTools: offersTools && entry[0] === "input" };
  if (!offersTools && !/\b(?:ALL_TOOLS|tools)\b/.test(text)) return undefined;
  // An `exec` may say little about itself, and then its code shows what it is.
  const sign = !isDefined ? /\btools\s*[.[]/ : wordsOf(call.name).at(-1) === "exec" ? USES_TOOLS : undefined;
  return { language, text, offersTools: offersTools || !!sign?.test(text) };
}

function signaturesOf(toolOf: (name: string) => ToolDefinition | undefined): Signatures {
  return memo((name: string) => {
    const tool = toolOf(name);
    if (!tool) return name === ANSWERS ? ["answer"] : undefined;
    const { properties }: { properties?: unknown } = Object(tool.parameters);
    return Object.keys(Object(properties));
  });
}
