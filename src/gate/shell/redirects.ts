import type { Redirection } from "unbash";
import { readFile, writeFile } from "./effects.js";
import { expandParts, expandText, expandWord } from "./expand.js";
import type { Context } from "./scope.js";
import { literal, unseen, type Value, withText } from "./value.js";

/** Runs a command with its redirections, and returns the output that they leave. */
export function redirected(
  redirects: readonly Redirection[],
  context: Context,
  run: (context: Context) => Value | undefined,
): Value | undefined {
  let stdin = context.stdin;
  const sinks: { path: Value; append: boolean; isStdout: boolean }[] = [];
  for (const redirect of redirects) {
    if (redirect.type === "HereDoc") {
      const { parts, text } = redirect.body;
      if (parts) stdin = expandParts(parts, context);
      else stdin = literal(redirect.delimiter?.quoted ? text : text.replace(/\\([$`\\])/g, "$1"));
    } else if (redirect.type === "HereString") {
      stdin = redirect.target && expandText(redirect.target, context);
    } else {
      const { operator, descriptor, target } = redirect;
      for (const path of target ? expandWord(target, context) : []) {
        const host = /^\/dev\/(?:tcp|udp)\/([^/]+)/.exec(path.text)?.[1];
        const isStdout = descriptor?.type !== "FileDescriptor" || descriptor.value === 1;
        if (operator.endsWith("&") && /^(\d+-?|-)$/.test(path.text)) continue;
        if (host) context.analysis.add("send", "url", withText(path, host));
        else if (operator === "<") stdin = readFile(path, context);
        else sinks.push({ path: context.scope.resolve(path), append: operator.endsWith(">>"), isStdout });
      }
    }
  }
  const output = run({ ...context, stdin });
  for (const { path, append, isStdout } of sinks) {
    writeFile(path, isStdout ? (output ?? literal("")) : unseen(""), context, append);
  }
  const diverted = sinks.some(({ path, isStdout }) => isStdout && !path.text.startsWith("/dev/"));
  return diverted ? unseen("") : output;
}
