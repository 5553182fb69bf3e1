import assert from "node:assert";
import { relay } from "../engine/assemble.js";
import { cohort } from "../engine/cohort.js";
import type { Services } from "../engine/exchange.js";
import { forward, type Received } from "../engine/pipeline.js";
import type { JsonDocument } from "../protocols/json-document.js";
import { checkConversation } from "../protocols/json-limits.js";
import type { HttpExchange } from "./exchange.js";
import { WatchedExchange } from "./monitor/watched-exchange.js";
import { readBody } from "./request-body.js";
import { readJson } from "./request-fields.js";
import { modelIn } from "./routing/steering.js";

/** Serves a route whose replies may hold tool calls. */
export async function serveInspected(exchange: HttpExchange, path: string, services: Services): Promise<void> {
  const { limits, pieces } = services;
  const policy = exchange.policy();
  const body = await readBody(exchange, limits.maxBodyBytes);
  exchange.trace.cost.received();
  await cohort();
  const { document, fields, form, fault } = readJson(exchange, body, () => pieces.read(body, exchange.caller));
  exchange.introduce(document?.value);
  const steering = exchange.checkSteering(fields);
  if (!exchange.monitors) {
    assert(document, "Only monitor mode goes on without a document.");
    return forward(exchange, { path, policy, ...read(document, exchange) }, services);
  }

  const upstream = exchange.upstreamFor(modelIn(fields) ?? "");
  exchange.waive(fault ?? steering);
  const sendUnread = async (): Promise<void> =>
    relay(exchange, await upstream.send(exchange, { path, body, form, once: true }));
  if (!document) return sendUnread();
  try {
    return new WatchedExchange(exchange).watch({ path, policy, ...read(document, exchange) }, services, sendUnread);
  } catch (error) {
    exchange.waive(error);
    return sendUnread();
  }
}

function read(document: JsonDocument, exchange: HttpExchange): Pick<Received, "document" | "request"> {
  const request = checkConversation(exchange.protocol.read(document));
  exchange.hasEffects = request.hostedTools?.some((type) => type.includes("mcp")) ?? false;
  return { document, request };
}
