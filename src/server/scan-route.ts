import assert from "node:assert";
import { asker } from "../engine/ask.js";
import type { Services } from "../engine/exchange.js";
import type { Limits } from "../engine/limits.js";
import { classifier } from "../engine/references/quarantine.js";
import { GatewayError } from "../errors.js";
import type { Policy } from "../policy/policy.js";
import { withBudget } from "../policy/sentinel.js";
import type { JsonDocument } from "../protocols/json-document.js";
import { parseJsonDocument } from "../protocols/json-parse.js";
import { type DocumentReader, formatOf, plainDocument, textDocument } from "../sentinel/documents/index.js";
import type { Document } from "../sentinel/documents/types.js";
import { type Opinion, readTexts } from "../sentinel/sentinel.js";
import { verdictOf, withheld } from "../sentinel/verdict.js";
import type { HttpExchange } from "./exchange.js";
import { readBody } from "./request-body.js";

/** What a request asks for, from its JSON body or, beside a file, from its query. */
interface Upload {
  readonly author?: unknown;
  readonly model?: unknown;
  open(): Document | Promise<Document>;
}

/** curl calls any body a form, so its start tells too. A broken JSON body must fail, and not be scanned as a text. */
const STARTS_AS_JSON = /^\s*(?:[{["]|null\s*$)/;

/** Many times the share of an honest document that the strong model reads. */
const CLOSE_SHARE = 0.05;

/** `POST /v1/scan`: the sentinel's verdict on one document. Only a classifier's questions go upstream. */
export async function scanDocument(exchange: HttpExchange, services: Services, reader: DocumentReader): Promise<void> {
  const { output, trace } = exchange;
  const { limits, scanner, store } = services;
  const policy = exchange.policy();
  const body = await readBody(exchange, limits.maxBodyBytes);
  const { author = "third_party", model, open } = uploadOf(body, exchange, reader, limits);
  if (author !== "user" && author !== "third_party") {
    throw new GatewayError("invalid_request", 'author must be "user" or "third_party".');
  }
  const opinion = classifierOf(model, exchange, policy, limits);
  const document = await open();
  const { text } = document;
  const sentinel = withBudget(policy.sentinel, policy.sentinel.settings.budget + Math.floor(text.length * CLOSE_SHARE));

  const [reading] = await trace.sentinel.record("api", policy, async () => {
    const readings = await readTexts([{ text, author }], sentinel, scanner, store, opinion);
    return readings.map((each) => ({ ...each, text, channel: "api", source: "api", fresh: true }));
  });
  assert(reading, "Each text gets a reading.");
  const verdict = verdictOf(document, reading);
  const refusal = withheld(verdict);
  if (refusal) trace.failed(refusal.error);
  output.setHead(refusal?.error.status ?? 200, { "content-type": "application/json" });
  output.end(
    JSON.stringify(refusal ? Object.assign({}, exchange.protocol.errorBody(refusal.error), refusal.details) : verdict),
  );
}

function uploadOf(body: Buffer, exchange: HttpExchange, reader: DocumentReader, limits: Limits): Upload {
  const type = exchange.request.headers["content-type"] ?? "";
  const query = { author: new URLSearchParams(exchange.query).get("author") ?? undefined };
  const format = formatOf(body);
  if (format) return { ...query, open: () => reader.read(format, body, exchange.signal) };
  const isJson = /json/i.test(type) || STARTS_AS_JSON.test(body.toString("utf8", 0, 1024));
  if (!isJson && /^multipart\//i.test(type)) {
    throw new GatewayError("invalid_request", "Send the file itself as the body, as curl --data-binary @FILE does.");
  }
  if (!isJson) return { ...query, open: () => textDocument(body, type) };

  const document = jsonOf(body, limits);
  const { content, author, model }: Record<string, unknown> = Object(document.value);
  if (content === undefined || content === null) {
    throw new GatewayError("invalid_request", 'The body has no content. Send {"content": <text or JSON>}, or a file.');
  }
  // JSON is scanned as it was sent, so that offsets point into the client's own text.
  const written = typeof content === "string" ? content : document.at(["content"]);
  return { author, model, open: () => plainDocument(written) };
}

function jsonOf(body: Buffer, { maxDepth }: Limits): JsonDocument {
  try {
    return parseJsonDocument(body, maxDepth);
  } catch (error) {
    if (!(error instanceof GatewayError && error.code === "invalid_json")) throw error;
    const advice = 'A text that starts with {, [ or " goes in {"content": <text>}.';
    throw new GatewayError(error.code, `${error.message} ${advice}`);
  }
}

/** A document comes with no conversation, so the policy or a JSON body must name the quarantined model. */
function classifierOf(named: unknown, exchange: HttpExchange, policy: Policy, limits: Limits): Opinion | undefined {
  if (!policy.references.classify) return undefined;
  const model = named === undefined ? policy.references.model : named;
  if (model === undefined) return undefined;
  if (typeof model !== "string") throw new GatewayError("invalid_request", "model must be a model's name.");
  exchange.checkSteering([]);
  const path = exchange.admission.dialect === "anthropic" ? "/messages" : "/chat/completions";

  return classifier(exchange, model, policy, asker(exchange, path, model, policy, limits));
}
