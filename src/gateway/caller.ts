import { hash } from "node:crypto";
import type { Exchange } from "./exchange.js";
import { CLIENT_KEY_HEADER, KEY_HEADERS } from "./routing/credentials.js";

/** Stands for whoever holds this app's keys. What is stored for one caller is never found by another. */
export function callerOf({ app, request, query, protocol }: Exchange): string {
  const keys = [CLIENT_KEY_HEADER, ...KEY_HEADERS].map((name) => request.headers[name]);
  return hash("sha256", JSON.stringify([app, protocol.name, keys, query]), "base64url");
}
