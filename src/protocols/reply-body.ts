import { GatewayError } from "../errors.js";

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

/** Requests and replies share their readers, but a fault in a reply is not the client's. */
export function blameUpstream(error: unknown): unknown {
  if (!(error instanceof GatewayError) || error.status !== 400) return error;
  return new GatewayError("upstream_invalid_reply", `The upstream's reply cannot be checked. ${error.message}`, {
    cause: error,
  });
}

export async function readBounded(body: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Uint8Array> {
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
export async function sniff(
  body: AsyncIterable<Uint8Array>,
): Promise<{ isJson: boolean; body: AsyncIterable<Uint8Array> }> {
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
