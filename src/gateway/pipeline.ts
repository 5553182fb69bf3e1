import { parseJsonDocument } from "../protocols/json-document.js";
import type { Reply, Writer } from "../protocols/protocol.js";
import { assemble } from "./assemble.js";
import { defensiveEdits, screenRequest } from "./defend.js";
import type { Exchange } from "./exchange.js";
import { checkHostedTools } from "./hosted-tools.js";
import { judge, tryLabel } from "./judge.js";
import { type Outcome, settle, withheldResults } from "./outcome.js";
import { relayFailure } from "./relay.js";
import { readBody } from "./request-body.js";
import { restore } from "./restore.js";
import type { Services } from "./services.js";

/**
 * The way of every inspected request, whatever its protocol, streamed or not:
 *
 *     read -> restore -> label -> defend -> loop { forward -> assemble -> examine -> decide -> commit } -> write
 *
 * Whatever is thrown ends the request through `Exchange.fail`, and no held call leaves.
 */
export async function inspect(exchange: Exchange, path: string, services: Services): Promise<void> {
  const { protocol, output, trace, app } = exchange;
  const { limits, store } = services;
  const policy = exchange.policy();

  const bytes = await readBody(exchange.request, limits.maxBodyBytes);
  trace.received();
  const document = parseJsonDocument(bytes, limits.maxDepth);
  const request = protocol.read(document);
  const upstream = exchange.upstreamFor(request.model);
  checkHostedTools(request, policy, exchange);
  const restored = await restore(document, request, upstream.name, exchange, store);
  const { conversation } = restored;
  const defence = await screenRequest(tryLabel(conversation, policy, trace), policy, services, exchange);
  const writer = protocol.writer(conversation, output);
  exchange.writer = writer;

  const edits = defensiveEdits(defence.context, defence.screened, defence.alerts, app, () => undefined);
  let { context } = defence;
  for (let retries = 0; ; retries++) {
    const body = restored.apply(edits);
    trace.forwarded();
    const answer = await upstream.send(exchange, { path, body });
    if (answer.status >= 300) return relayFailure(exchange, answer);

    const event = await assemble(answer, { exchange, conversation, writer, limits });
    trace.assembled(event);
    if (event.kind === "error") return writer.relayError(event.piece);

    if (context && event.reply.unseenInput) context = { ...context, untrusted: true };
    const batches = await judge(event.reply.choices, { context, alerts: defence.alerts, policy, app, trace });
    const outcome = settle(batches, retries < policy.maxRetries);
    await restored.commit?.(event.reply, withheldResults(batches));
    if (outcome.kind !== "continue") return finish(outcome, event.reply, writer, exchange);

    edits.push({ kind: "append-round", reply: event.reply, results: outcome.results });
    exchange.announce("retry", outcome.report);
    trace.retried();
  }
}

async function finish(
  outcome: Exclude<Outcome, { kind: "continue" }>,
  reply: Reply,
  writer: Writer,
  exchange: Exchange,
): Promise<void> {
  const report = outcome.kind === "refuse" ? outcome.report : outcome.ending.report;
  if (report) exchange.announce("block", report);
  if (outcome.kind === "refuse") exchange.fail(outcome.error, report);
  else await writer.finish(reply, outcome.ending);
  exchange.trace.written();
}
