import { hash } from "node:crypto";
import type { Exchange } from "./exchange.js";
import { KEY_HEADERS } from "./routing/credentials.js";

/** Stands for whoever holds this app's keys. What is stored for one caller is never found by another. */
export function callerOf({ app, request, query, protocol, admission }: Exchange): string {
  // The gateway's own key says who calls, whatever becomes of the provider's, which may be a token that expires.
  const own = admission.shownKeys.map(({ header }) => header);
  const keys = (own.length > 0 ? own : KEY_HEADERS).map((name) => request.headers[name]);
  return hash("sha256", JSON.stringify([app, protocol.name, keys, query]), "base64url");
}
