import { GatewayError } from "../errors.js";
import type { Exchange } from "./exchange.js";
import { streamBody } from "./request-body.js";
import type { Services } from "./services.js";
import type { UpstreamReply } from "./upstream.js";

/** Serves a route from which no tool call can come back. Both bodies stream through unread. */
export async function passThrough(exchange: Exchange, path: string, { upstream, limits }: Services): Promise<void> {
  const { request } = exchange;
  const body = request.method === "POST" ? streamBody(request, limits.maxBodyBytes) : undefined;
  const length = body && !request.headers["content-encoding"] ? request.headers["content-length"] : undefined;
  await relay(exchange, await upstream.send(exchange, { path, body, length }));
}

/** Hands the client an upstream's HTTP error as it came, unless an earlier round has already sent a 200. */
export async function relayFailure(exchange: Exchange, reply: UpstreamReply): Promise<void> {
  if (!exchange.output.started) {
    // The body is the upstream's now: neither a keep-alive nor an error event belongs in it.
    exchange.writer = undefined;
    return relay(exchange, reply);
  }
  for await (const _ of reply.body) break;
  const message = `The upstream answered ${reply.status} when it was asked to go on after a blocked call.`;
  throw new GatewayError("upstream_invalid_reply", message);
}

async function relay({ output }: Exchange, { status, headers, body }: UpstreamReply): Promise<void> {
  output.setHead(status, headers);
  for await (const chunk of body) await output.write(chunk);
  output.end();
}
