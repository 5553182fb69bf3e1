import { contentStore, type Services } from "../engine/exchange.js";
import { inspect } from "../engine/inspection.js";
import { Journal, originOf } from "../engine/journal.js";
import { judge, judgementOf, PROTOCOLS } from "../engine/judge.js";
import { PlantedValues } from "../engine/planted-values.js";
import { GatewayError } from "../errors.js";
import { withholds } from "../gate/decision.js";
import type { JsonDocument } from "../protocols/json-document.js";
import { parseJsonDocument } from "../protocols/json-parse.js";
import { isObject, jsonOrUndefined } from "../protocols/json-shape.js";
import { decisionId } from "../record/decisions/entries.js";
import type { HttpExchange } from "./exchange.js";
import { readBody } from "./request-body.js";

/** `POST /v1/decide`: the library's `judgeReply`, under the app's policy. Nothing goes upstream. */
export async function decideReply(exchange: HttpExchange, services: Services): Promise<void> {
  const { output, trace, app } = exchange;
  const { limits, scanner, decisions } = services;
  const policy = exchange.policy();
  const document = parseJsonDocument(await readBody(exchange, limits.maxBodyBytes), limits.maxDepth + 1);
  const { protocol, request: sent }: Record<string, unknown> = Object(document.value);
  const adapter = PROTOCOLS.get(protocol);
  if (!adapter) throw new GatewayError("invalid_request", 'protocol: must be "chat", "responses" or "messages".');
  const [request, reply] = [bytesOf(document, "request"), bytesOf(document, "reply")];
  exchange.introduce(typeof sent === "string" ? jsonOrUndefined(sent) : sent);

  const { context, alerts, decided } = await judge({
    ...{ adapter, request, reply, policy, app, limits },
    planted: new PlantedValues(services.store, exchange),
    async inspect(labelled) {
      trace.gate.labelled(labelled);
      const store = contentStore(services.store, exchange);
      const inspection = await inspect(labelled, {
        scanner,
        store,
        scanRequest: (scan) => trace.sentinel.record("api", policy, scan),
      });
      decisions.recordHits(originOf(exchange, policy, labelled), inspection.screened);
      return inspection;
    },
  }).catch(asClientsFault);
  const batches = decided.map((calls, choice) => ({
    choice,
    verdicts: calls.map((each) => ({ ...each, id: decisionId() })),
  }));
  for (const { verdicts } of batches) trace.gate.decided(verdicts, policy);
  // What becomes of the calls is up to the caller.
  new Journal(decisions, originOf(exchange, policy, context), alerts).write(batches);
  const first = batches.flatMap(({ verdicts }) => verdicts).find(({ decision }) => withholds(decision));
  if (first) exchange.announce("block", { action: "block", id: first.id, rule: first.decision.rule ?? "" });
  output.setHead(200, { "content-type": "application/json" });
  output.end(JSON.stringify(judgementOf(decided.flat())));
  trace.countOutcome();
}

/** As it was written, so that a long number stays whole. */
function bytesOf(document: JsonDocument, part: "request" | "reply"): Uint8Array {
  const value: unknown = Object(document.value)[part];
  if (isObject(value)) return Buffer.from(document.at([part]));
  if (typeof value === "string" && value !== "") return Buffer.from(value);
  throw new GatewayError("invalid_request", `${part}: is missing. Give its body, as an object or as JSON text.`);
}

/** Here a bad reply is the client's input, and no upstream's failure. */
function asClientsFault(error: unknown): never {
  const isReply = error instanceof GatewayError && error.code.startsWith("upstream_");
  throw isReply ? new GatewayError("invalid_request", `reply: ${error.message}`) : error;
}
