import { Readable } from "node:stream";
import { parseJsonDocument } from "../../../src/protocols/json-parse.js";
import { responses } from "../../../src/protocols/responses/index.js";
import { openSse, sendJson, sse } from "../../support/gateway.js";

export function message(text, id = "msg_1") {
  const content = [{ type: "output_text", text, annotations: [] }];
  return { id, type: "message", status: "completed", role: "assistant", content };
}

export function functionCall(name, args = {}) {
  const ids = { id: `fc_${name}`, call_id: `call_${name}` };
  return { ...ids, type: "function_call", status: "completed", name, arguments: JSON.stringify(args) };
}

export function reasoning(id = "rs_1") {
  return { id, type: "reasoning", summary: [] };
}

export function response(output, id = "resp_1") {
  const usage = { input_tokens: 11, output_tokens: 7, total_tokens: 18 };
  return { id, object: "response", status: "completed", model: "scripted", error: null, output, usage };
}

function eventsOfItem(item, output_index) {
  const at = { item_id: item.id, output_index };
  const between = (start, ...details) => [
    { type: "response.output_item.added", output_index, item: { ...item, ...start } },
    ...details,
    { type: "response.output_item.done", output_index, item },
  ];
  if (item.type === "function_call") {
    const deltas = [item.arguments.slice(0, 2), item.arguments.slice(2)];
    return between(
      { arguments: "" },
      ...deltas.map((delta) => ({ type: "response.function_call_arguments.delta", ...at, delta })),
      { type: "response.function_call_arguments.done", ...at, arguments: item.arguments },
    );
  }
  if (item.type !== "message") return between({});
  const [part] = item.content;
  return between(
    { content: [] },
    { type: "response.content_part.added", ...at, content_index: 0, part: { ...part, text: "" } },
    { type: "response.output_text.delta", ...at, content_index: 0, delta: part.text },
  );
}

/** The stream of a response. `final` is the output of its terminal event. */
export function events(output, { id, final = output } = {}) {
  return [
    { type: "response.created", response: { ...response([], id), status: "in_progress" } },
    ...output.flatMap(eventsOfItem),
    { type: "response.completed", response: response(final, id) },
  ].map((event, sequence_number) => ({ ...event, sequence_number }));
}

export function streaming(list) {
  return (_, outgoing) => openSse(outgoing).end(sse(list, { done: false }));
}

/** A handler that answers with these items, streamed if the request asks for that. */
export function respond(output, id) {
  return (received, outgoing) =>
    received.json.stream
      ? streaming(events(output, { id }))(received, outgoing)
      : sendJson(outgoing, response(output, id));
}

export function parseEvents(text) {
  const lines = text.split("\n").filter((line) => line.startsWith("data: "));
  return lines.map((line) => JSON.parse(line.slice("data: ".length)));
}

export function documentOf(body) {
  return parseJsonDocument(Buffer.from(typeof body === "string" ? body : JSON.stringify(body)), 64);
}

export function decoded(body, stream = false) {
  return responses.decode(Readable.from([Buffer.from(body)]), { stream }, { maxBytes: 2 ** 20 });
}

export async function replyOf(output, id) {
  for await (const event of decoded(JSON.stringify(response(output, id)))) if (event.reply) return event.reply;
}
