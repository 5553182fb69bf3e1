import Anthropic from "@anthropic-ai/sdk";
import { inTurn, setUp } from "../../support/gateway.js";
import { ASK } from "./wire.js";

export const NO_MAIL = { rules: [{ id: "no-mail", tools: ["send_email"], action: "block" }] };

/** A gateway before an upstream that gives each of `replies` in turn: a body, or a function of the response. */
export async function connect(replies, options = {}) {
  const handlers = replies.map(
    (body) => (_, response) => (typeof body === "function" ? body(response) : response.end(body)),
  );
  const { gateway, send, upstream } = await setUp({ policy: NO_MAIL, handler: inTurn(...handlers), ...options });
  const client = new Anthropic({ baseURL: new URL(gateway.url).origin, apiKey: "test-key", maxRetries: 0 });
  return {
    client,
    upstream,
    post: (fields) => send("/v1/messages", { body: JSON.stringify({ ...ASK, ...fields }) }),
    ask(stream, fields = {}) {
      const request = { ...ASK, ...fields };
      return stream ? client.messages.stream(request).finalMessage() : client.messages.create(request);
    },
  };
}
