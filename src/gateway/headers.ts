export type HeaderMap = Record<string, string | string[] | undefined>;

/** Hop-by-hop headers (RFC 9110, 7.6.1), and those that describe bytes which the gateway may frame or code anew. */
const OF_ONE_HOP = [
  "connection",
  "content-digest",
  "content-encoding",
  "content-length",
  "content-md5",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
];

const NOT_TO_UPSTREAM = new Set([
  ...OF_ONE_HOP,
  "expect",
  "host",
  "http2-settings",
  // Some servers let these replace the method or the path that the allow-list matched.
  "x-http-method",
  "x-http-method-override",
  "x-method-override",
  "x-original-url",
  "x-rewrite-url",
]);

// Both would show the client a way around the gateway.
const NOT_TO_CLIENT = new Set([...OF_ONE_HOP, "alt-svc", "location"]);

export function headersToUpstream(headers: HeaderMap): HeaderMap {
  return without(NOT_TO_UPSTREAM, headers);
}

export function headersToClient(headers: HeaderMap): HeaderMap {
  return without(NOT_TO_CLIENT, headers);
}

function without(dropped: ReadonlySet<string>, headers: HeaderMap): HeaderMap {
  const ofConnection = tokens(headers.connection);
  const kept: HeaderMap = {};
  for (const name of Object.keys(headers)) {
    if (dropped.has(name) || name.startsWith("x-firebreak-") || ofConnection.includes(name)) continue;
    kept[name] = headers[name];
  }
  return kept;
}

/** The items of a comma-separated header, in lower case. */
export function tokens(value: HeaderMap[string]): string[] {
  if (!value) return [];
  return String(value)
    .split(",")
    .map((token) => token.trim().toLowerCase());
}
