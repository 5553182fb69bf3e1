import type { ShellAction } from "./action.js";
import { hasScheme, isBucket, lastSegment, remoteHost } from "./addresses.js";
import { type Call, valuesOf } from "./arguments.js";
import { readFile, writeFile } from "./effects.js";
import type { Context } from "./scope.js";
import { join, unseen, type Value, withText } from "./value.js";

/** Records a copy, move or link, where either end may be on another machine. */
export function copy(call: Call, context: Context): void {
  const { analysis, scope } = context;
  const sources = valuesOf(call, "source", "moved source").map((path) => {
    const remote = remoteOf(path, call);
    if (!remote) return { path, content: readFile(path, context) };
    analysis.add(path.dynamic ? "send" : "fetch", remote.kind, remote.value);
    const content = { ...unseen(""), downloads: [remote.value] };
    return { path: withText(path, path.text.slice(path.text.indexOf(":") + 1)), content };
  });
  for (const path of valuesOf(call, "moved source")) analysis.add("write", "path", scope.resolve(path));

  const [directory] = valuesOf(call, "destination directory");
  const destination = directory ?? valuesOf(call, "destination")[0];
  if (!destination) return;
  const remote = remoteOf(destination, call);
  if (remote) {
    analysis.add("send", remote.kind, remote.value);
    return;
  }
  const isDirectory = directory || sources.length > 1 || /(^|\/)(\.{0,2}|~)$/.test(destination.text);
  if (!isDirectory) writeFile(scope.resolve(destination), moved(sources[0]?.content), context);
  // Only the file system knows whether a name without an extension is a directory.
  if (isDirectory || !/.\.[^d]/.test(lastSegment(destination).text)) {
    for (const { path, content } of sources) {
      writeFile(scope.resolve(join([destination, lastSegment(path)], "/")), moved(content), context);
    }
  }
}

/** A copy of an ordinary file is no more hidden than the file was. */
function moved(content: Value | undefined): Value {
  return content && (content.text !== "" || content.downloads?.length) ? content : { text: "", dynamic: false };
}

function remoteOf(path: Value, { program }: Call): { kind: ShellAction["kind"]; value: Value } | undefined {
  if (!program.remotes) return undefined;
  if (hasScheme(path.text)) return { kind: isBucket(path.text) ? "name" : "url", value: path };
  // A bare variable may well hold `host:path`.
  const host = remoteHost(path) ?? (path.dynamic && /^\$[^/]*$/.test(path.text) ? path : undefined);
  return host && { kind: program.remotes, value: host };
}
