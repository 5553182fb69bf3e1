import type { IncomingMessage } from "node:http";
import { Readable, Transform } from "node:stream";
import { buffer } from "node:stream/consumers";
import { GatewayError } from "../errors.js";
import { chunksOf, decompress } from "./encoding.js";
import { tokens } from "./headers.js";
import { decodeFrame, zstdFrames } from "./zstd.js";

/** The decompressed body, as it arrives. What the head alone gives away is refused before anything is read. */
function streamBody(request: IncomingMessage, maxBytes: number): AsyncIterable<Buffer> {
  if (Number(request.headers["content-length"]) > maxBytes) throw tooLarge(maxBytes);
  const isZstd = tokens(request.headers["content-encoding"]).join() === "zstd";
  const body = isZstd ? Readable.from(unzstd(request, maxBytes)) : decompress(request, request.headers);
  if (!body) {
    throw new GatewayError(
      "unsupported_encoding",
      "Firebreak cannot read this content-encoding. Send the body uncompressed, or with one of gzip, deflate, br and zstd.",
    );
  }
  return capped(request, body, maxBytes);
}

export async function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of streamBody(request, maxBytes)) chunks.push(chunk);
  return chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks);
}

async function* capped(request: IncomingMessage, body: Readable, maxBytes: number): AsyncIterable<Buffer> {
  let size = 0;
  if (body instanceof Transform) capCompressed(request, body, maxBytes);
  try {
    for await (const chunk of chunksOf(body)) {
      size += chunk.length;
      if (size > maxBytes) throw tooLarge(maxBytes);
      yield chunk;
    }
  } catch (cause) {
    if (cause instanceof GatewayError) throw cause;
    const message = "The request body is cut short, or is not in the content-encoding that it declares.";
    throw new GatewayError("invalid_request", message, { cause });
  } finally {
    if (body !== request) {
      request.unpipe();
      body.destroy();
    }
    // Many clients read no answer until they have sent the whole body.
    request.resume();
  }
}

/** Held whole, so that every frame's header is checked before the decoder allocates for it. */
async function* unzstd(request: IncomingMessage, maxBytes: number): AsyncIterable<Buffer> {
  const frames = zstdFrames(await buffer(capped(request, request, maxBytes)));
  if (frames.reduce((sum, frame) => sum + frame.contentSize, 0) > maxBytes) throw tooLarge(maxBytes);
  for (const frame of frames) yield* decodeFrame(frame);
}

/** Any amount of compressed input can decode to nothing. */
function capCompressed(request: IncomingMessage, decoder: Readable, maxBytes: number): void {
  let size = 0;
  request.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > maxBytes) decoder.destroy(tooLarge(maxBytes));
  });
}

function tooLarge(maxBytes: number): GatewayError {
  return new GatewayError(
    "request_too_large",
    `The request body is over the limit of ${maxBytes} bytes. Send less, or raise the gateway's --max-body-mb.`,
  );
}
