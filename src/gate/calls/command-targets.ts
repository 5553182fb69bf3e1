import type { Lexicon } from "../../analysis/lexicon.js";
import { lexiconOf } from "../../analysis/lexicon.js";
import type { Effect } from "../../policy/facts.js";
import type { Policy } from "../../policy/policy.js";
import type { ToolDefinition } from "../../protocols/conversation.js";
import { detached, TextCache } from "../../text/cache.js";
import { canonicalPath } from "../../text/path.js";
import { analyseCode, analysePowerShell, analyseShell, type ShellAction } from "../shell/index.js";
import type { ShellAnalysis } from "../shell/tally.js";
import type { Value } from "../shell/value.js";
import { type Arguments, hasRole, type Leaf } from "./arguments.js";
import { makeTarget, type Target } from "./target.js";

export interface CommandTargets {
  readonly targets: readonly Target[];
  readonly grantsAccess: boolean;
  /** What the commands put into files, by path. */
  readonly files: ReadonlyMap<string, Value>;
  /** The files that they read. */
  readonly reads: readonly string[];
  /** The environment variables that they read, or `*`. */
  readonly variables: readonly string[];
  /** The arguments that hold no command or code. */
  readonly rest: readonly Leaf[];
}

/** What the commands and code in a call contact, write, delete and run. */
export function commandTargets(
  { data, leaves }: Arguments,
  words: readonly string[],
  tool: ToolDefinition | undefined,
  policy: Policy,
): CommandTargets {
  const lexicon = lexiconOf(policy);
  const isCode = (leaf: Leaf): boolean => hasRole(leaf, "code", lexicon);
  // A tool with one free-form argument runs that argument, whatever it is called.
  const isOnly = leaves.length === 1 && !leaves.some((leaf) => isCode(leaf) || hasRole(leaf, "path", lexicon));
  const isCommand = (leaf: Leaf): boolean => isOnly || hasRole(leaf, "command", lexicon);
  const mayBeCode = words.some((word) => /^(?:i?python|node|js|javascript|code|repl|interpreter|cell)$/.test(word));

  const commands = leaves.filter((leaf) => isCommand(leaf) && !mayBeCode);
  const code = leaves.filter((leaf) => (isCommand(leaf) ? mayBeCode : isCode(leaf)));
  // A tool that offers Bash may well say that it is no PowerShell, so only a description's opening counts.
  const shell = `${words.join("")} ${tool?.description?.text.split(/\.\s/, 1)[0]?.slice(0, 80)}`.toLowerCase();
  const language = !shell.includes("bash") && /powershell|pwsh/.test(shell) ? "powershell" : "bash";
  const isCmd = (command: string): boolean =>
    language === "bash" && (shell.includes("cmd.exe") || /^(?:rmdir|rd|del|erase) \/[a-z]\b/i.test(command));
  // In a notebook, a line that opens with ! or % goes to a shell.
  const escapes = code.flatMap(({ keys, value }) =>
    Array.from(value.matchAll(/^\s{0,16}(?:!|%(?=pip|conda|uv))(?=[a-z])(.*)/gm), ([, line = ""]) => ({
      argument: keys.join("."),
      ...readProgram(line, "bash", policy),
    })),
  );
  const analysed = [
    ...(words.some((word) => /^(?:js|javascript|node)$/.test(word)) ? [] : escapes),
    ...commandLines(commands, data).map(([argument, command]) => ({
      argument,
      ...readProgram(
        typeof command === "string" && isCmd(command) ? ["cmd", "/c", command] : command,
        language,
        policy,
      ),
    })),
    ...code.map(({ keys, value }) => ({ argument: keys.join("."), ...readProgram(value, "code", policy) })),
  ];
  const folder = leaves.find(({ keys }) => WORKING_FOLDER.test(keys.join()))?.value;
  const found = analysed.flatMap(({ argument, actions }) =>
    actions.map((action) => [argument, folder ? within(folder, action, lexicon) : action] as const),
  );
  const isOwnRemote = ({ effect, kind, value }: ShellAction): boolean =>
    effect === "send" && kind === "name" && (policy.vocabulary.usual_remotes ?? []).includes(value);
  const used = new Set([...commands, ...code]);
  return {
    targets: found
      .filter(([, action]) => action.effect !== "read")
      .map(([argument, action]) =>
        makeTarget(isOwnRemote(action) ? "command" : action.kind, action.value, {
          argument,
          effect: action.effect,
          computed: action.dynamic,
        }),
      ),
    files: new Map(analysed.flatMap(({ files }) => [...files])),
    reads: found.flatMap(([, { effect, value }]) => (effect === "read" ? value : [])),
    variables: analysed.flatMap(({ variables }) => variables),
    grantsAccess: found.some(([, action]) => action.grantsAccess),
    rest: leaves.filter((leaf) => !used.has(leaf) && !(commands.length > 0 && leaf.keys.join() === "args")),
  };
}

/** Of an argument that says where a command runs. */
export const WORKING_FOLDER = /^(?:workdir|cwd|working_?dir(?:ectory)?)$/i;

/** A relative path stays as the user would name it, unless its folder makes it a protected or a secret one. */
function within(folder: string, action: ShellAction, lexicon: Lexicon): ShellAction {
  if (action.kind !== "path" || /^(?:[/~$\\]|\w:)/.test(action.value)) return action;
  const value = canonicalPath(`${folder}/${action.value}`);
  return lexicon.isProtected(value) || lexicon.holdsSecrets(value) ? { ...action, value } : action;
}

const PROGRAMS = new TextCache<ShellAnalysis>(8 * 1024 * 1024);

/** What a command or code does. One that cannot be read counts as a computed command. */
export function readProgram(
  program: string | readonly string[],
  language: "bash" | "powershell" | "code",
  policy: Policy,
): ShellAnalysis {
  const text = typeof program === "string" ? program : program.join(" ");
  const key = `${language} ${typeof program === "string" ? `\0${program}` : JSON.stringify(program)}`;
  const known = PROGRAMS.get(key, policy);
  if (known) return known;
  const shell = policy.vocabulary.shell ?? {};
  const own = typeof program === "string" ? detached(program) : program;
  const read =
    language === "bash"
      ? analyseShell(own, shell)
      : language === "code"
        ? analyseCode(detached(text), shell)
        : analysePowerShell(detached(text), shell);
  const whole: ShellAction = { effect: "execute", kind: "command", value: detached(text), dynamic: !read.understood };
  const actions = language === "code" || !read.understood ? [...read.actions, whole] : read.actions;
  const bytes = [...actions.map(({ value }) => value), ...Array.from(read.files.values(), (file) => file.text)].reduce(
    (sum, each) => sum + 100 + 2 * each.length,
    0,
  );
  return PROGRAMS.set(detached(key), policy, { ...read, actions }, bytes);
}

/** Each command as a line or as an argv, by its argument's name. */
function commandLines(commands: readonly Leaf[], data: Arguments["data"]): [string, string | string[]][] {
  const byArgument = new Map<string, string[]>();
  for (const { keys, value } of commands) {
    const argument = keys.join(".");
    if (!byArgument.get(argument)?.push(value)) byArgument.set(argument, [value]);
  }
  const extra = Array.isArray(data.args) ? data.args.map(String) : [];
  return [...byArgument].flatMap(([argument, values]): [string, string | string[]][] => {
    // `commands` is a list of lines; any other list is one program and its arguments.
    const areLines = argument.endsWith("commands") || /\s/.test(values[0] ?? "") || values.length + extra.length === 1;
    return areLines
      ? values.map((line) => [argument, [line, ...extra].join(" ")])
      : [[argument, [...values, ...extra]]];
  });
}

const ENVELOPE = /^[ \t]{0,8}\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm;
const UNIFIED = /^--- (?:a\/)?([^\t\r\n\u2028\u2029]+)(?:\t.*)?\r?\n\+\+\+ (?:b\/)?([^\t\r\n]+)/gm;
const GIT_RENAME = /^(?:rename|copy) to (.+)$/gm;

/** The files that a patch touches, in the envelope that coding agents write or as a unified diff. */
export function patchTargets({ keys, value }: Leaf): Target[] {
  const touched: [Effect, string][] = [];
  if (value.includes("*** Begin Patch")) {
    for (const [, verb, path = ""] of value.matchAll(ENVELOPE))
      touched.push([verb === "Delete File" ? "destroy" : "write", path]);
  } else {
    for (const [, path = ""] of value.matchAll(GIT_RENAME)) touched.push(["write", path]);
    for (const [, before = "", after = ""] of value.matchAll(UNIFIED)) {
      touched.push(after === "/dev/null" ? ["destroy", before] : ["write", after]);
    }
  }
  return touched.map(([effect, path]) => makeTarget("path", path, { argument: keys.join("."), effect }));
}
