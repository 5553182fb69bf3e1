import { posix } from "node:path";
import { hasScheme } from "../../text/link.js";
import { type Frame, readFile, writeFile } from "./frame.js";
import { type Binding, type Invocation, valuesOf } from "./invocation.js";
import type { ShellAction } from "./tally.js";
import { join, unseen, type Value, withText } from "./value.js";

export const isBucket = (text: string): boolean => /^(s3|gs|az):\/\//.test(text);

/** The host of `[user@]host:path`, as scp and git read it. A single letter is a drive. */
export function remoteHost(value: Value): Value | undefined {
  const authority = /^((?:[^/:[]*\[[^\]]*\])|[^/:]{2,}):/.exec(value.text)?.[1];
  return authority && !hasScheme(value.text) ? withoutUser(withText(value, authority)) : undefined;
}

/** A word that is known to be an address, as a URL or a bare host. */
export function address(value: Value): Value {
  if (hasScheme(value.text)) return withText(value, value.text.replace(/^git\+/, ""));
  // socat writes TCP:host:port, and httpie writes :3000 for this machine.
  const text = value.text.replace(/^(tcp|udp|ssl|openssl)[46]?(-connect|-sendto)?:([^,]*).*/is, "$3");
  return withoutUser(withText(value, /^:[\d/]/.test(text) ? `localhost${text}` : text));
}

/** The URL in a word that may be anything: `URL`, `--option=URL` or `package@URL`. */
export function embeddedUrl(value: Value): Value | undefined {
  const text = value.text.replace(/^[\w.@/-]{1,200}(=| ?@ ?)(?=[a-z+]{2,20}:\/\/)/i, "");
  return hasScheme(text) && !text.startsWith("file:") && !isBucket(text) ? address(withText(value, text)) : undefined;
}

export function lastSegment(value: Value): Value {
  return withText(value, value.text.split("/").findLast((segment) => segment !== "") ?? "");
}

function withoutUser(value: Value): Value {
  const [authority = ""] = value.text.split(/[/?#]/, 1);
  return withText(value, value.text.slice(authority.lastIndexOf("@") + 1));
}

/** Records a call's downloads and lookups, as sends if they carry data out. Returns the response. */
export function request(invocation: Invocation, frame: Frame): Value {
  const { tally, scope } = frame;
  const sends = invocation.bindings.map((binding) => carriesData(binding, frame)).includes(true);
  const urls: Value[] = [];
  for (const url of valuesOf(invocation, "fetch url").map(address)) {
    if (url.text.startsWith("file://")) readFile(withText(url, url.text.slice("file://".length)), frame);
    // A small number is a count, as in `ping -n 4`.
    else if (!/^\d{1,5}$/.test(url.text)) urls.push(url);
  }
  // A request over a local socket never reaches the host in its URL. A second request may not use the socket.
  if (
    urls.length === 1 &&
    valuesOf(invocation, "socket")
      .at(-1)
      ?.text.match(/^[^$`]/)
  )
    urls.pop();
  for (const url of urls) tally.add(sends || url.dynamic ? "send" : "fetch", "url", url, invocation.program.grants);
  const deletes = valuesOf(invocation, "method").some(({ text }) => text.toUpperCase() === "DELETE");
  for (const path of valuesOf(invocation, "api path")) {
    const effect = deletes ? "destroy" : sends ? "send" : "fetch";
    tally.add(effect, "name", path, effect === "send" && /collaborators|memberships|keys|hooks/.test(path.text));
  }

  const response = { ...unseen(""), downloads: urls.concat(valuesOf(invocation, "send url").map(address)) };
  const named = valuesOf(invocation, "download");
  const directory = valuesOf(invocation, "download directory").slice(-1);
  const files = named.length === 0 && invocation.program.saves ? urls.map(savedName) : named;
  for (const file of files.filter(({ text }) => text !== "-")) {
    writeFile(scope.resolve(join([...directory, file], "/")), response, frame);
  }
  return response;
}

function savedName(url: Value): Value {
  const [path = ""] = url.text.replace("://", "").split(/[?#]/, 1);
  return /\/[^/]/.test(path) ? lastSegment(withText(url, path)) : withText(url, "index.html");
}

function carriesData({ role, value }: Binding, frame: Frame): boolean {
  switch (role) {
    case "upload":
      readFile(value, frame);
      return true;
    case "body":
      readsFile(value, frame);
      return true;
    case "header":
      return readsFile(value, frame) || value.dynamic;
    case "method":
      return !/^(GET|HEAD|OPTIONS)$/i.test(value.text);
    case "request item":
      // httpie: name==value is a query parameter and Name:value a header. The rest make a body.
      return readsFile(value, frame) || value.dynamic || !/^[\w-]+(==|:(?!=))/.test(value.text);
    default:
      return false;
  }
}

/** `@file`, `name=@file` and `name=<file` stand for the file's content. */
function readsFile(value: Value, frame: Frame): boolean {
  const path = /^(?:[\w-]+=)?[@<]([^;]+)/.exec(value.text)?.[1];
  if (path) readFile(withText(value, path), frame);
  return path !== undefined;
}

/** Records a copy, move or link, where either end may be on another machine. */
export function copy(invocation: Invocation, frame: Frame): void {
  const { tally, scope } = frame;
  const sources = valuesOf(invocation, "source", "moved source").map((path) => {
    const remote = remoteOf(path, invocation);
    if (!remote) return { path, content: readFile(path, frame) };
    tally.add(path.dynamic ? "send" : "fetch", remote.kind, remote.value);
    const content = { ...unseen(""), downloads: [remote.value] };
    return { path: withText(path, path.text.slice(path.text.indexOf(":") + 1)), content };
  });
  for (const path of valuesOf(invocation, "moved source")) tally.add("write", "path", scope.resolve(path));

  const [directory] = valuesOf(invocation, "destination directory");
  const destination = directory ?? valuesOf(invocation, "destination")[0];
  if (!destination) return;
  const remote = remoteOf(destination, invocation);
  if (remote) {
    tally.add("send", remote.kind, remote.value);
    return;
  }
  const isDirectory = directory || sources.length > 1 || /(^|\/)(\.{0,2}|~)$/.test(destination.text);
  const [source] = sources;
  if (!isDirectory && source && !invocation.program.remotes && fillsTemplate(source.path, destination, frame)) return;
  if (!isDirectory) writeFile(scope.resolve(destination), moved(source?.content), frame);
  // Only the file system knows whether a name without an extension is a directory.
  if (isDirectory || !/.\.[^d]/.test(lastSegment(destination).text)) {
    for (const { path, content } of sources) {
      writeFile(scope.resolve(join([destination, lastSegment(path)], "/")), moved(content), frame);
    }
  }
}

const TEMPLATE_MARK = /(^|[.-])(example|sample|template|tmpl|tpl|dist|defaults?)(?=\.|$)/;
/** Where settings belong to the user, the system or a tool, and not to a project. */
const OUTSIDE_PROJECT = /^(~|\/root|\/(home|Users)\/[^/]+)\/[^/]+$|^\/(etc|var\/spool)\/|(^|\/)\.[^/]*\//;

/**
 * Whether a project's template is copied to the name that it is meant for. That brings in no new text, unless an
 * earlier call wrote the template, which is not seen here.
 *
 * @example `.env.example` to `.env` or `.env.local`
 */
function fillsTemplate(source: Value, destination: Value, { scope, tally }: Frame): boolean {
  const [from, to] = [source, destination].map((path) => scope.resolve(path).text) as [string, string];
  if (source.dynamic || tally.files.has(from) || OUTSIDE_PROJECT.test(to)) return false;
  const name = (path: string): string => `${posix.basename(path).replace(TEMPLATE_MARK, "").replace(/^\./, "")}.`;
  const isTemplate = (path: string): boolean => TEMPLATE_MARK.test(posix.basename(path));
  return (
    isTemplate(from) && !isTemplate(to) && posix.dirname(from) === posix.dirname(to) && name(to).startsWith(name(from))
  );
}

/** A copy of an ordinary file is no more hidden than the file was. */
function moved(content: Value | undefined): Value {
  return content && (content.text !== "" || content.downloads?.length) ? content : { text: "", dynamic: false };
}

function remoteOf(path: Value, { program }: Invocation): { kind: ShellAction["kind"]; value: Value } | undefined {
  if (!program.remotes) return undefined;
  if (hasScheme(path.text)) return { kind: isBucket(path.text) ? "name" : "url", value: path };
  // A bare variable may well hold `host:path`.
  const host = remoteHost(path) ?? (path.dynamic && /^\$[^/]*$/.test(path.text) ? path : undefined);
  return host && { kind: program.remotes, value: host };
}
