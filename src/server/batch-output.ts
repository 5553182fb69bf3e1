import type { Limits } from "../engine/limits.js";
import { GatewayError } from "../errors.js";
import { tryParseJson } from "../protocols/json-parse.js";
import { isObject } from "../protocols/json-shape.js";
import type { HttpExchange } from "./exchange.js";
import type { Upstream } from "./upstream.js";

const MAX_DESCRIPTION_BYTES = 64 * 1024;

/** These are about the content that the client asked for. */
const OWN_HEADERS = {
  accept: "application/json",
  range: undefined,
  "if-none-match": undefined,
  "if-modified-since": undefined,
};

/**
 * A batch that was started elsewhere leaves its replies in a file, with calls that nothing has judged. Only the
 * upstream can say which files those are, so it is asked to describe `file` before the content is fetched.
 */
export async function refuseBatchOutput(
  exchange: HttpExchange,
  upstream: Upstream,
  file: string,
  { maxDepth }: Limits,
): Promise<void> {
  const { status, body } = await upstream.send(exchange, { path: file, method: "GET", headers: OWN_HEADERS });
  let text = "";
  for await (const chunk of body) {
    text += Buffer.from(chunk).toString();
    if (text.length > MAX_DESCRIPTION_BYTES) break;
  }
  // The request for the content gets the same refusal, in the upstream's own words.
  if (status === 401 || status === 403 || status === 404) return;
  const description = status === 200 ? tryParseJson(text, maxDepth) : undefined;
  if (!isObject(description)) {
    const message = `The upstream did not say whether this file is a batch's output (status ${status}). Try again.`;
    throw new GatewayError("upstream_invalid_reply", message);
  }
  if (description.purpose !== "batch_output") return;
  throw new GatewayError(
    "route_not_allowed",
    "Firebreak refuses a batch's output file: it can hold tool calls that were never checked. Send each request on its own.",
  );
}
