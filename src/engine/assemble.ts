import { GatewayError } from "../errors.js";
import type { Fate } from "../gate/decision.js";
import { withholds } from "../gate/decision.js";
import type { Conversation } from "../protocols/conversation.js";
import type { Protocol, ReplyEvent, Writer } from "../protocols/protocol.js";
import type { Exchange, UpstreamReply } from "./exchange.js";
import type { Limits } from "./limits.js";

interface Assembly {
  readonly exchange: Exchange;
  readonly protocol: Protocol;
  readonly conversation: Conversation;
  readonly writer: Writer;
  readonly limits: Limits;
}

/** Reads one 2xx reply to its end. Text goes to the client as it comes; calls stay in the event that is returned. */
export async function assemble(
  answer: UpstreamReply,
  { exchange, protocol, conversation, writer, limits }: Assembly,
): Promise<Exclude<ReplyEvent, { kind: "pass" }>> {
  const { output } = exchange;
  const { status, headers, body } = answer;
  // The client must read the body as what it was checked as, whatever the upstream called it.
  const type = conversation.stream ? "text/event-stream" : "application/json";
  if (!String(headers["content-type"]).startsWith(type)) headers["content-type"] = type;
  output.setHead(status, headers);
  // No earlier than this: a comment sends the head, and the upstream's own status would be lost.
  if (conversation.stream && limits.keepAliveMs > 0) {
    output.onSilence(limits.keepAliveMs, () => void exchange.writer?.keepAlive());
  }

  for await (const event of protocol.decode(body, conversation, { maxBytes: limits.maxReplyBytes })) {
    if (event.kind !== "pass") return event;
    await writer.pass(event.piece);
  }
  throw new GatewayError("upstream_truncated", "The upstream's reply ended before it was whole.");
}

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

/**
 * Shows a client that its reply is alive while these calls are held. JSON may begin with spaces, and unlike a 102 they
 * pass every client and proxy. But they send the status, which `error` and `retry` may still need. A stream has its
 * writer's keep-alives already.
 */
export function keepWaiting({ output }: Exchange, stream: boolean, ms: number, held: readonly Fate[]): void {
  if (stream || ms <= 0 || held.some((fate) => withholds(fate) && fate.onBlock !== "notice")) return;
  output.onSilence(ms, () => void output.write(" "));
}
