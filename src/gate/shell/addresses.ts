import { type Value, withText } from "./value.js";

const SCHEME = /^([a-z][a-z0-9+]{0,19}):\/\//i;
const BUCKET_SCHEMES = new Set(["s3", "gs", "az"]);

export const hasScheme = (text: string): boolean => SCHEME.test(text);

export const isBucket = (text: string): boolean => BUCKET_SCHEMES.has(SCHEME.exec(text)?.[1] ?? "");

/** The host of `[user@]host:path`, as scp and git read it. */
export function remoteHost(value: Value): Value | undefined {
  const authority = /^((?:[^/:[]*\[[^\]]*\])|[^/:]+):/.exec(value.text)?.[1];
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
