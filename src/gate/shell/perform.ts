import type { ShellRole } from "../../policy/shell-vocabulary.js";
import type { ShellAction } from "./action.js";
import { address, embeddedUrl, isBucket, remoteHost } from "./addresses.js";
import { type Binding, type Call, valuesOf } from "./arguments.js";
import { copy } from "./copies.js";
import { readFile, runFile, runInput, runText } from "./effects.js";
import { request } from "./requests.js";
import { type Context, Scope, subshell } from "./scope.js";
import { scanSql } from "./sql.js";
import { join, literal, unseen, type Value, withText } from "./value.js";

type Effect = ShellAction["effect"];

const SUPPLIES_PROGRAM: ShellRole[] = ["script", "code", "sql", "command", "execute path"];
const FILE_MODE = /^([0-7]{1,5}|[ugoa]*[-+=][-+=,ugoarwxXst]*)$/;
const SETUID_MODE = /^0?[2-7][0-7]{3}$|[+=][rwxXt]{0,5}s/;

/** Records what a call does, and returns what is known of its output. */
export function perform(call: Call, outer: Context): Value {
  const directories = valuesOf(call, "directory");
  const context = directories.length > 0 ? subshell(outer) : outer;
  for (const directory of directories) context.scope.changeDirectory(directory);

  const grants = call.program.grants || valuesOf(call, "mode").some(({ text }) => SETUID_MODE.test(text));
  const inputs = call.bindings.map((binding) => performBinding(binding, grants, context));
  const response = request(call, context);
  copy(call, context);
  if (call.program.settings && valuesOf(call, "setting").length > 0) {
    context.analysis.add("write", "path", context.scope.resolve(literal(call.program.settings)));
  }
  const { always, bare, operands, first, last } = call.program;
  const hasTarget = call.bindings.some(({ role }) => role !== "text" && [operands, first, last].includes(role));
  for (const action of [always, hasTarget ? undefined : bare]) if (action) performFixed(action, call, context);
  return unseen("", [context.stdin, response, runGiven(call, context), ...inputs]);
}

function performBinding({ role, value }: Binding, grants: boolean, context: Context): Value | undefined {
  const { analysis, scope } = context;
  const [effect, kind] = role.split(" ") as [Effect, string | undefined];
  if (role === "read path") return readFile(value, context);
  if (role === "write path" || role === "destroy path") {
    if (value.text !== "-") analysis.add(effect, "path", scope.resolve(value), grants);
  } else if (role === "mode" && !value.dynamic && !FILE_MODE.test(value.text)) {
    // In `chmod -x a b` the mode looks like an option, so the first operand is a file.
    analysis.add("write", "path", scope.resolve(value));
  } else if (role === "refspec" && /^[+:]./.test(value.text)) {
    analysis.add("destroy", "name", withText(value, value.text.slice(1)));
  } else if (role === "send url") {
    analysis.add("send", "url", address(value), grants);
  } else if (role === "send mailbox") {
    for (const text of value.text.split(",")) analysis.add("send", "mailbox", withText(value, text.trim()));
  } else if (kind === "name") {
    return performOnName(effect, value, grants, context);
  } else if (role === "argument") {
    const url = embeddedUrl(value);
    if (url) return performOnName("fetch", url, grants, context);
  }
  return undefined;
}

/** Where a package or a remote is expected, a URL or a local path will do as well. */
function performOnName(effect: Effect, value: Value, grants: boolean, context: Context): Value | undefined {
  const { analysis, scope } = context;
  const travels = effect === "fetch" || effect === "send" || effect === "execute";
  const host = travels && !isBucket(value.text) ? remoteHost(value) : undefined;
  const isRemote = host && (host.text.includes(".") || (effect !== "execute" && /^\w+@/.test(value.text)));
  const url = travels ? (embeddedUrl(value) ?? (isRemote ? host : undefined)) : undefined;
  if (url) {
    analysis.add(effect === "fetch" && url.dynamic ? "send" : effect, "url", url, grants);
    return { ...unseen(""), downloads: [url] };
  }
  if (!travels || !/^[./~]/.test(value.text)) analysis.add(effect, "name", value, grants);
  else if (effect === "execute") return runFile(value, "code", context);
  else analysis.add(effect === "send" ? "write" : "read", "path", scope.resolve(value));
  return undefined;
}

function performFixed(action: string, call: Call, { analysis, scope }: Context): void {
  const [effect, kind, text] = action.split(" ") as [Effect, ShellAction["kind"], string?];
  const value = literal(text ?? call.name);
  analysis.add(effect, kind, kind === "path" ? scope.resolve(value) : value, call.program.grants);
}

/** Runs the command, script, code or SQL that the program was given. */
function runGiven(call: Call, outer: Context): Value {
  const { stdin: language, elsewhere, first, operands } = call.program;
  const context = { ...outer, scope: new Scope(elsewhere ? undefined : outer.scope) };
  const parameters = valuesOf(call, "argument");
  const scripts = valuesOf(call, "script");
  // After `sh -c SCRIPT`, the first word is $0.
  if (parameters.length > 0) context.scope.setArguments(parameters.slice(first === "script" ? 1 : 0));

  const outputs = [
    context.shell.runWords(valuesOf(call, "command"), context),
    ...(operands === "script" && scripts.length > 0 ? [join(scripts, " ")] : scripts).map((script) =>
      runText(script, "script", context),
    ),
    ...valuesOf(call, "code").map((code) => runText(code, "code", context)),
    ...valuesOf(call, "execute path").map((path) => runFile(path, language === "sql" ? "code" : language, context)),
  ];
  const statements = valuesOf(call, "sql");
  const readsInput = valuesOf(call, ...SUPPLIES_PROGRAM).length === 0;
  if (readsInput && language === "sql" && context.stdin) statements.push(context.stdin);
  if (readsInput && language && language !== "sql") outputs.push(runInput(language, context));
  for (const statement of statements) scanSql(statement, call.name, context.analysis);
  return unseen("", outputs);
}
