import type { JsonDocument } from "../json-document.js";
import { JsonSource } from "../json-edits.js";
import { parseJson, tryParseJson } from "../json-parse.js";
import { isBlank, isObject, shapeError } from "../json-shape.js";
import type { Reply, ReplyEvent } from "../protocol.js";
import { decoder, MAX_REPLY_DEPTH, replyTruncated } from "../reply-body.js";
import { readSse } from "../sse.js";
import { readBlock, replyOf } from "./blocks.js";
import { inPlaceOf } from "./outgoing.js";
import { wireObject } from "./shape.js";
import { StreamAssembler } from "./stream-assembler.js";
import type { MessagesPiece, MessagesRaw } from "./types.js";

type MessagesEvent = ReplyEvent<MessagesPiece, MessagesRaw>;

export const decode = decoder(decodeWhole, decodeStream);

function decodeWhole(document: JsonDocument, asStream: boolean): MessagesEvent[] {
  const message = wireObject(document.value, []);
  // SDKs ignore an error under HTTP 200 and use the content beside it, so that is checked all the same.
  if (message.error && isBlank(message.content)) return [failure(asStream ? errorJson(document.text) : document.text)];
  if (!Array.isArray(message.content)) throw shapeError(["content"], "must be an array");
  if (asStream) {
    // The body is within its limit already.
    const assembler = new StreamAssembler(Number.POSITIVE_INFINITY);
    const json = `{"type":"message_start","message":${document.text}}`;
    return [...assembler.take({ type: "message_start", message }, json).map(pass), ...ending(assembler.finish())];
  }
  const source = new JsonSource(document.text);
  const blocks = message.content.map((block, position) => readBlock(block, ["content", position], source));
  return ending(replyOf({ kind: "plain", blocks, document, source }, message.usage));
}

async function* decodeStream(body: AsyncIterable<Uint8Array>, maxBytes: number): AsyncIterable<MessagesEvent> {
  const assembler = new StreamAssembler(maxBytes);
  for await (const item of readSse(body, maxBytes)) {
    if (item.kind === "comment") continue;
    // Some relays leave out the blank line after the last event.
    if (item.kind === "cut" && !/^\{\s*"type"\s*:\s*"message_stop"\s*\}$/.test(item.data.trim())) break;
    if (item.kind === "event" && item.name === "error") return yield failure(errorJson(item.data));
    if (item.data.trim() === "") continue;
    const event = wireObject(parseJson(item.data, MAX_REPLY_DEPTH), []);
    if (event.type === "error" || event.error) return yield failure(errorJson(item.data));
    if (event.type === "message_stop") return yield* ending(assembler.finish());
    for (const piece of assembler.take(event, item.data)) yield pass(piece);
  }
  throw replyTruncated();
}

function pass(piece: MessagesPiece): MessagesEvent {
  return { kind: "pass", piece };
}

function ending(reply: Reply<MessagesRaw>): MessagesEvent[] {
  const { raw } = reply;
  const held = new Set(raw.kind === "plain" ? raw.blocks : raw.held);
  const unsent = raw.blocks.flatMap((block, position) => (held.has(block) ? inPlaceOf(raw.blocks, position) : []));
  return [pass({ kind: "round-end", unsent }), { kind: "reply", reply }];
}

function failure(json: string): MessagesEvent {
  return { kind: "error", piece: { kind: "error", json } };
}

/** Some clients dispatch on the data's `type` alone, so an error event must not carry any other. */
function errorJson(data: string): string {
  const value = tryParseJson(data, MAX_REPLY_DEPTH);
  if (isObject(value) && value.type === "error") return data;
  if (isObject(value) && value.error) return `{"type":"error","error":${new JsonSource(data).at(["error"])}}`;
  // Any other data is the error's message.
  return JSON.stringify({ type: "error", error: { type: "api_error", message: data } });
}
