import { hash } from "node:crypto";
import type { Conversation } from "../protocols/conversation.js";
import type { JsonDocument } from "../protocols/json-document.js";
import type { Memory, Restored } from "../protocols/protocol.js";
import type { Store } from "../store/store.js";
import type { Exchange } from "./exchange.js";

/** Joins a request to the history that its upstream holds, on a protocol that has such a thing. */
export async function restore(
  document: JsonDocument,
  conversation: Conversation,
  upstream: string,
  exchange: Exchange,
  store: Store,
): Promise<Restored> {
  const { protocol } = exchange;
  if (protocol.restore) return protocol.restore(document, conversation, memoryOf(store, upstream, exchange));
  return { conversation, apply: (edits) => protocol.apply(document, edits) };
}

export function memoryOf(store: Store, upstream: string, { app, trace }: Exchange): Memory {
  // Clients choose the ids, so a hash keeps them short and inside their own scope.
  const scoped = (key: string): string =>
    `history:${hash("sha256", JSON.stringify([app, upstream, key]), "base64url")}`;
  // What is missing counts as untrusted, so an outage need not fail the request.
  return {
    get: (key) => store.get(scoped(key)).catch(trace.withoutStore),
    set: (key, value, ttlMs) => store.set(scoped(key), value, ttlMs, { rank: "history" }).catch(trace.withoutStore),
  };
}
