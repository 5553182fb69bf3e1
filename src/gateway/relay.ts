import { GatewayError } from "../errors.js";
import type { Exchange } from "./exchange.js";
import type { UpstreamReply } from "./upstream.js";

/** Hands the client an upstream's HTTP error as it came, unless an earlier round has already sent a 200. */
export async function relayFailure(exchange: Exchange, reply: UpstreamReply): Promise<void> {
  if (!exchange.output.started) {
    // The body is the upstream's now: neither a keep-alive nor an error event belongs in it.
    exchange.writer = undefined;
    return relay(exchange, reply);
  }
  for await (const _ of reply.body) break;
  const message = `The upstream answered ${reply.status} when it was asked to go on from its last reply.`;
  throw new GatewayError("upstream_invalid_reply", message);
}

export async function relay({ output }: Exchange, { status, headers, body }: UpstreamReply): Promise<void> {
  output.setHead(status, headers);
  for await (const chunk of body) await output.write(chunk);
  output.end();
}
