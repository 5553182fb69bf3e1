import type { JsonDocument } from "../json-document.js";
import { JsonSource } from "../json-edits.js";
import { parseJson } from "../json-parse.js";
import { isBlank, optionalString, shapeError } from "../json-shape.js";
import type { Reply, ReplyEvent } from "../protocol.js";
import { decoder, MAX_REPLY_DEPTH, replyTruncated } from "../reply-body.js";
import { readSse } from "../sse.js";
import { readOutput, toReply } from "./reply.js";
import { wireObject } from "./shape.js";
import { StreamAssembler } from "./stream-assembler.js";
import type { ErrorPiece, ResponsesPiece, ResponsesRaw, WireEvent } from "./types.js";

type Decoded = ReplyEvent<ResponsesPiece, ResponsesRaw>;

const ENDINGS = new Set(["response.completed", "response.incomplete"]);

export const decode = decoder(decodeWhole, decodeEvents);

function decodeWhole({ bytes, text, value }: JsonDocument): Decoded[] {
  const body = wireObject(value, []);
  // SDKs use an output that comes beside an error, so that one is checked like any other.
  if (body.error && isBlank(body.output)) return [{ kind: "error", piece: { kind: "error", json: text } }];
  if (!Array.isArray(body.output)) throw shapeError(["output"], "must be an array");
  const response = new JsonSource(text);
  const terminal = `response.${body.status === "incomplete" || body.status === "failed" ? body.status : "completed"}`;
  return closing(toReply(body, { response, items: readOutput(body, response), terminal, bytes }));
}

async function* decodeEvents(body: AsyncIterable<Uint8Array>, maxBytes: number): AsyncIterable<Decoded> {
  const assembler = new StreamAssembler(maxBytes);
  for await (const item of readSse(body, maxBytes)) {
    if (item.kind === "comment") yield { kind: "pass", piece: item };
    else if (item.kind === "cut" || item.data.trim() === "[DONE]") break;
    else if (item.data.trim() !== "") {
      const event = readEvent(item.name, item.data);
      const failure = failureOf(event);
      if (failure) return yield { kind: "error", piece: failure };
      if (ENDINGS.has(event.type)) return yield* closing(assembler.finish(event));
      const piece = assembler.take(event);
      if (piece) yield { kind: "pass", piece };
    }
  }
  throw replyTruncated();
}

function readEvent(name: string | undefined, data: string): WireEvent {
  const isPlainError = name === "error" && !data.trimStart().startsWith("{");
  const text = isPlainError ? JSON.stringify({ message: data }) : data;
  const value = wireObject(parseJson(text, MAX_REPLY_DEPTH), []);
  const type = name === "error" ? name : (optionalString(value, "type", []) ?? name ?? "");
  // The type is written back as the event's name, where a line break would start another event.
  if (/[\r\n]/.test(type)) throw shapeError(["type"], "must be one line");
  return { type, value, source: new JsonSource(text) };
}

function failureOf({ type, value, source }: WireEvent): ErrorPiece | undefined {
  if (type === "error" || value.error) return { kind: "error", json: source.text };
  if (type !== "response.failed") return undefined;
  wireObject(value.response, ["response"]);
  return { kind: "failed", response: new JsonSource(source.at(["response"])) };
}

function closing(reply: Reply<ResponsesRaw>): Decoded[] {
  return [
    { kind: "pass", piece: { kind: "round-end", items: reply.raw.items, response: reply.raw.response } },
    { kind: "reply", reply },
  ];
}
