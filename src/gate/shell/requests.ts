import { address, lastSegment } from "./addresses.js";
import { type Binding, type Call, valuesOf } from "./arguments.js";
import { readFile, writeFile } from "./effects.js";
import type { Context } from "./scope.js";
import { join, unseen, type Value, withText } from "./value.js";

/** Records a call's downloads and lookups, as sends if they carry data out. Returns the response. */
export function request(call: Call, context: Context): Value {
  const { analysis, scope } = context;
  const sends = call.bindings.map((binding) => carriesData(binding, context)).includes(true);
  const urls: Value[] = [];
  for (const url of valuesOf(call, "fetch url").map(address)) {
    if (url.text.startsWith("file://")) readFile(withText(url, url.text.slice("file://".length)), context);
    else urls.push(url);
  }
  for (const url of urls) analysis.add(sends || url.dynamic ? "send" : "fetch", "url", url, call.program.grants);
  const deletes = valuesOf(call, "method").some(({ text }) => text.toUpperCase() === "DELETE");
  for (const path of valuesOf(call, "api path")) {
    const effect = deletes ? "destroy" : sends ? "send" : "fetch";
    analysis.add(effect, "name", path, effect === "send" && /collaborators|memberships|keys|hooks/.test(path.text));
  }

  const response = { ...unseen(""), downloads: urls.concat(valuesOf(call, "send url").map(address)) };
  const named = valuesOf(call, "download");
  const directory = valuesOf(call, "download directory").slice(-1);
  const files = named.length === 0 && call.program.saves ? urls.map(savedName) : named;
  for (const file of files.filter(({ text }) => text !== "-")) {
    writeFile(scope.resolve(join([...directory, file], "/")), response, context);
  }
  return response;
}

function savedName(url: Value): Value {
  const [path = ""] = url.text.replace("://", "").split(/[?#]/, 1);
  return /\/[^/]/.test(path) ? lastSegment(withText(url, path)) : withText(url, "index.html");
}

function carriesData({ role, value }: Binding, context: Context): boolean {
  switch (role) {
    case "upload":
      readFile(value, context);
      return true;
    case "body":
      readsFile(value, context);
      return true;
    case "header":
      return readsFile(value, context) || value.dynamic;
    case "method":
      return !/^(GET|HEAD|OPTIONS)$/i.test(value.text);
    case "request item":
      // httpie: name==value is a query parameter and Name:value a header. The rest make a body.
      return readsFile(value, context) || value.dynamic || !/^[\w-]+(==|:(?!=))/.test(value.text);
    default:
      return false;
  }
}

/** `@file`, `name=@file` and `name=<file` stand for the file's content. */
function readsFile(value: Value, context: Context): boolean {
  const path = /^(?:[\w-]+=)?[@<]([^;]+)/.exec(value.text)?.[1];
  if (path) readFile(withText(value, path), context);
  return path !== undefined;
}
