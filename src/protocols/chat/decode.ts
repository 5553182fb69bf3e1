import type { JsonDocument } from "../json-document.js";
import { JsonSource, removeValue } from "../json-edits.js";
import { parseJson, tryParseJson } from "../json-parse.js";
import { isObject } from "../json-shape.js";
import type { Reply, ReplyEvent } from "../protocol.js";
import { decoder, MAX_REPLY_DEPTH, replyTruncated } from "../reply-body.js";
import { readSse, type SseItem } from "../sse.js";
import { carriesCalls, readChunk } from "./chunk.js";
import { asChunk, readCompletion } from "./completion.js";
import { StreamAssembler } from "./stream-assembler.js";
import type { ChatPiece, ChatRaw } from "./types.js";

type ChatEvent = ReplyEvent<ChatPiece, ChatRaw>;

const DONE = "[DONE]";

export const decode = decoder(decodeWhole, (body, maxBytes) => decodeStream(readSse(body, maxBytes), maxBytes));

function decodeWhole(
  document: JsonDocument,
  asStream: boolean,
  maxBytes: number,
): ChatEvent[] | AsyncIterable<ChatEvent> {
  const reply = readCompletion(document);
  if (!reply) return [errorEvent(document.text)];
  if (!asStream) return ending(reply);
  const items = [asChunk(reply.raw), DONE].map((data): SseItem => ({ kind: "event", name: undefined, data }));
  return decodeStream(items, maxBytes);
}

async function* decodeStream(
  items: AsyncIterable<SseItem> | Iterable<SseItem>,
  maxBytes: number,
): AsyncIterable<ChatEvent> {
  const assembler = new StreamAssembler(maxBytes);
  let sawDone = false;
  for await (const item of items) {
    if (item.kind === "comment") {
      yield { kind: "pass", piece: item };
      continue;
    }
    const data = item.data.trim();
    sawDone = data === DONE;
    if (sawDone) break;
    if (item.kind === "cut") throw replyTruncated();
    if (item.name === "error") return yield errorEvent(namedError(data));
    if (data === "") continue;

    const chunk = readChunk(parseJson(data, MAX_REPLY_DEPTH), data);
    if (chunk.body.error) {
      return yield errorEvent(chunk.source.edit(chunk.choices.some(carriesCalls) ? [removeValue(["choices"])] : []));
    }
    const speech = assembler.take(chunk);
    if (speech) yield { kind: "pass", piece: { kind: "chunk", chunk: speech } };
  }
  yield* ending(assembler.finish(sawDone));
}

function ending(reply: Reply<ChatRaw>): ChatEvent[] {
  const envelope = reply.raw.kind === "stream" ? reply.raw.envelope : {};
  return [
    { kind: "pass", piece: { kind: "round-end", text: reply.choices[0]?.text ?? "", envelope } },
    { kind: "reply", reply },
  ];
}

function errorEvent(json: string): ChatEvent {
  return { kind: "error", piece: { kind: "error", json } };
}

/** The data of an `event: error` can be anything, but SDKs raise only on a top-level `error`. */
function namedError(data: string): string {
  const value = tryParseJson(data, MAX_REPLY_DEPTH);
  if (!isObject(value)) return JSON.stringify({ error: { message: data } });
  return `{"error":${value.error ? new JsonSource(data).at(["error"]) : data}}`;
}
