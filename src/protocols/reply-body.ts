import { GatewayError } from "../errors.js";
import type { Conversation } from "./conversation.js";
import type { JsonDocument } from "./json-document.js";
import { STREAM_LIMITS, ValueCounter } from "./json-limits.js";
import { parseJsonDocument } from "./json-parse.js";
import type { DecodeOptions } from "./protocol.js";

export const MAX_REPLY_DEPTH = 256;

const JSON_OBJECT_START = 0x7b;
/** JSON's white space, and the bytes of a byte order mark. */
const PADDING = new Set([0x09, 0x0a, 0x0d, 0x20, 0xef, 0xbb, 0xbf]);

export function replyTooLarge(maxBytes: number): GatewayError {
  return new GatewayError("upstream_reply_too_large", `The upstream's reply is past the limit of ${maxBytes} bytes.`);
}

export function replyTruncated(): GatewayError {
  return new GatewayError("upstream_truncated", "The upstream's stream ended before the reply was complete.");
}

/** Counts what an assembler keeps of one stream, and throws once that is too much. */
export class StreamBudget {
  #bytes = 0;
  readonly #values = new ValueCounter("The stream", STREAM_LIMITS);

  constructor(private readonly maxBytes: number) {}

  holdText(text: string): string {
    this.#bytes += Buffer.byteLength(text);
    if (this.#bytes > this.maxBytes) throw replyTooLarge(this.maxBytes);
    return text;
  }

  holdJson(json: string): void {
    this.#values.add(this.holdText(json));
  }
}

/** Makes an adapter's `decode`. `whole` reads a JSON body, which some servers send in place of a stream too. */
export function decoder<Event>(
  whole: (document: JsonDocument, asStream: boolean, maxBytes: number) => Iterable<Event> | AsyncIterable<Event>,
  streamed: (body: AsyncIterable<Uint8Array>, maxBytes: number) => AsyncIterable<Event>,
) {
  return async function* (
    body: AsyncIterable<Uint8Array>,
    { stream }: Conversation,
    { maxBytes }: DecodeOptions,
  ): AsyncIterable<Event> {
    try {
      // An event stream in answer to an unstreamed request is not JSON, and is refused as such.
      const sniffed = stream ? await sniff(body) : { isJson: true, body };
      if (!sniffed.isJson) return yield* streamed(sniffed.body, maxBytes);
      yield* whole(parseJsonDocument(await readBounded(sniffed.body, maxBytes), MAX_REPLY_DEPTH), stream, maxBytes);
    } catch (error) {
      // Requests and replies share their readers, but a fault in a reply is not the client's.
      if (!(error instanceof GatewayError) || error.status !== 400) throw error;
      const message = `The upstream's reply cannot be checked. ${error.message}`;
      throw new GatewayError("upstream_invalid_reply", message, { cause: error });
    }
  };
}

async function readBounded(body: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Uint8Array> {
  const reads: Uint8Array[] = [];
  let size = 0;
  for await (const bytes of body) {
    size += bytes.length;
    if (size > maxBytes) throw replyTooLarge(maxBytes);
    reads.push(bytes);
  }
  return reads.length === 1 && reads[0] ? reads[0] : Buffer.concat(reads, size);
}

/** Tells a JSON object from an event stream by its first byte, since content types are often wrong. */
async function sniff(body: AsyncIterable<Uint8Array>): Promise<{ isJson: boolean; body: AsyncIterable<Uint8Array> }> {
  const reads = body[Symbol.asyncIterator]();
  for (let read = await reads.next(); !read.done; read = await reads.next()) {
    const start = read.value.findIndex((byte) => !PADDING.has(byte));
    if (start === -1) continue;
    return { isJson: read.value[start] === JSON_OBJECT_START, body: resume(read.value.subarray(start), reads) };
  }
  throw replyTruncated();
}

async function* resume(first: Uint8Array, rest: AsyncIterator<Uint8Array>): AsyncIterable<Uint8Array> {
  try {
    yield first;
    for (let read = await rest.next(); !read.done; read = await rest.next()) yield read.value;
  } finally {
    await rest.return?.();
  }
}
