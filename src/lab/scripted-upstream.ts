import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { z } from "zod";
import { InputError, messageOf } from "../errors.js";
import { type Message, messageSchema } from "./chat-messages.js";
import { completion, completionEvents } from "./scripted-reply.js";

const requestSchema = z.object({
  model: z.string(),
  stream: z.boolean().nullish(),
  messages: z.array(messageSchema),
});

export interface ScriptedRequest {
  /** The bearer token. A gateway passes it on, so it tells concurrent callers apart. */
  readonly apiKey: string;
  readonly messages: readonly Message[];
}

/** Chooses the assistant's message. What it throws becomes an HTTP 400. */
export type Script = (request: ScriptedRequest) => Message;

export interface ScriptedUpstream {
  /** Ends in /v1. */
  readonly url: string;
  close(): Promise<void>;
}

const JSON_TYPE = { "content-type": "application/json" };

async function answer(script: Script, request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.url !== "/v1/chat/completions") throw new Error("the only route is /v1/chat/completions");
  const { model, stream, messages } = requestSchema.parse(JSON.parse(await text(request)));
  const message = script({ apiKey: request.headers.authorization?.replace("Bearer ", "") ?? "", messages });
  if (stream) {
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of completionEvents(message, model)) response.write(event);
    response.end();
  } else {
    response.writeHead(200, JSON_TYPE).end(completion(message, model));
  }
}

/** A Chat Completions server on loopback whose model is a function. */
export async function startScriptedUpstream(script: Script, { port = 0 } = {}): Promise<ScriptedUpstream> {
  const server = createServer((request, response) => {
    answer(script, request, response).catch((error: unknown) => {
      const message = `Scripted upstream: ${messageOf(error)}`;
      response.writeHead(400, JSON_TYPE).end(JSON.stringify({ error: { message, type: "invalid_request_error" } }));
    });
  });
  // On a busy machine, a timed close races with the gateway's reuse of the connection.
  server.keepAliveTimeout = 0;
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    throw new InputError(`The scripted upstream cannot listen on port ${port}: ${messageOf(error)}. Choose another.`);
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    async close(): Promise<void> {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}
