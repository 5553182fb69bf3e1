import type { Limits } from "../engine/limits.js";
import { GatewayError } from "../errors.js";
import type { JsonDocument } from "../protocols/json-document.js";
import { parseJsonDocument } from "../protocols/json-parse.js";
import type { HttpExchange } from "./exchange.js";
import { isMultipart, notAForm } from "./form-stream.js";
import { readLoosely } from "./monitor/loose-fields.js";
import { readBody } from "./request-body.js";
import { type Field, fieldsOf } from "./routing/steering.js";

type Sizes = Parameters<typeof parseJsonDocument>[2];

/** A whole request body, read as far as routing needs. */
export interface ReadRequest {
  /** Absent when the request has none. */
  readonly body?: Buffer;
  readonly fields: readonly Field[];
  /** The fields are a form's. */
  readonly form?: boolean;
  /** Present when the body is JSON within every limit. */
  readonly document?: JsonDocument;
  /** In monitor mode: why enforcing would refuse this body. */
  readonly fault?: GatewayError;
}

/** Reads a body that may be JSON, a multipart form or absent. */
export async function readRequest(exchange: HttpExchange, limits: Limits, sizes: Sizes): Promise<ReadRequest> {
  const { headers } = exchange.request;
  const body = await readBody(exchange, limits.maxBodyBytes);
  if (body.length === 0) return { fields: [] };
  if (!isMultipart(headers)) return readJson(exchange, body, () => parseJsonDocument(body, limits.maxDepth, sizes));
  try {
    const response = new Response(new Uint8Array(body), { headers: { "content-type": headers["content-type"] ?? "" } });
    return { body, fields: [...(await response.formData())], form: true };
  } catch (cause) {
    return despite(notAForm(cause), exchange, body);
  }
}

export function readJson(exchange: HttpExchange, body: Buffer, parse: () => JsonDocument): ReadRequest {
  try {
    const document = parse();
    return { body, fields: fieldsOf(document.value), document };
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    return despite(error, exchange, body);
  }
}

function despite(fault: GatewayError, exchange: HttpExchange, body: Buffer): ReadRequest {
  const loose = exchange.monitors ? readLoosely(body, exchange.request.headers) : undefined;
  if (!loose) throw fault;
  return { body, ...loose, fault };
}
