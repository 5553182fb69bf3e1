import { scanCode } from "./code.js";
import { type Context, subshell } from "./scope.js";
import { join, unseen, type Value, weight, withText } from "./value.js";

export type Language = "script" | "code";

export function readFile(path: Value, context: Context): Value {
  if (path.text === "-" || path.text === "/dev/stdin") return context.stdin ?? unseen("");
  const resolved = context.scope.resolve(path);
  context.analysis.add("read", "path", resolved);
  const content = context.analysis.files.get(resolved.text);
  context.analysis.spend(weight(content));
  return content ?? unseen("");
}

/** `path` is already resolved. */
export function writeFile(path: Value, content: Value, { analysis }: Context, append = false): void {
  analysis.add("write", "path", path);
  const before = append ? analysis.files.get(path.text) : undefined;
  analysis.spend(weight(before) + weight(content));
  analysis.files.set(path.text, before ? join([before, content]) : content);
}

/** Runs text as a shell script or as interpreter code. */
export function runText(text: Value, language: Language, context: Context): Value | undefined {
  const { analysis } = context;
  for (const url of text.downloads ?? []) analysis.add("execute", "url", url);
  if (text.dynamic && !text.downloads?.length) {
    analysis.add("execute", "command", withText(text, text.text.trim() || "-"));
  }
  if (language === "code") {
    scanCode(text.text, context);
    return unseen("");
  }
  const onlyDownloaded = text.downloads?.length && /^[$`<]/.test(text.text);
  return onlyDownloaded ? unseen("") : context.shell.runSource(text.text, context);
}

/** Runs a file. If this same command wrote it, what it wrote is what runs. */
export function runFile(path: Value, language: Language | undefined, context: Context): Value | undefined {
  if (/^(-|\/dev\/stdin|\/dev\/fd\/0)$/.test(path.text)) return runInput(language ?? "script", context);
  const resolved = context.scope.resolve(path);
  context.analysis.add("execute", "path", resolved);
  const content = context.analysis.files.get(resolved.text);
  if (!content) return unseen("");
  const [firstLine = ""] = content.text.split("\n", 1);
  const isCode = firstLine.startsWith("#!") && !/sh\b/.test(firstLine);
  return runText(content, language ?? (isCode ? "code" : "script"), subshell(context));
}

export function runInput(language: Language, context: Context): Value | undefined {
  return context.stdin && runText(context.stdin, language, { ...subshell(context), stdin: undefined });
}
