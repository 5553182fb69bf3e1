import type { Policy } from "../policy/policy.js";
import type { Conversation } from "../protocols/conversation.js";
import type { JsonDocument } from "../protocols/json-document.js";
import type { Edit, Reply, Step, Writer } from "../protocols/protocol.js";
import { asker } from "./ask.js";
import { assemble, relayFailure } from "./assemble.js";
import { cohort } from "./cohort.js";
import type { Exchange, Services, UpstreamReply } from "./exchange.js";
import { checkHostedTools, checkSearch } from "./hosted-tools.js";
import { LastRoundWriter } from "./last-round-writer.js";
import type { Outcome } from "./outcome.js";
import { hidesText, prepare, textFilters, withReturns } from "./prepare.js";
import { BoundThinking } from "./references/thinking.js";
import { memoryOf, restore } from "./restore.js";
import { Rounds } from "./rounds.js";
import { withTextCalls } from "./text-calls.js";

/** A request that was read. */
export interface Received {
  /** Below the upstream's base URL. */
  readonly path: string;
  readonly document: JsonDocument;
  readonly request: Conversation;
  readonly policy: Policy;
}

/**
 * The way of every inspected request, whatever its protocol, streamed or not:
 *
 *     read -> restore -> label -> defend -> loop { forward -> assemble -> expand -> examine -> decide -> review -> approve -> commit } -> write
 *
 * Whatever is thrown ends the request through `Exchange.fail`, and no held call leaves.
 */
export async function forward(
  exchange: Exchange,
  { path, document, request, policy }: Received,
  services: Services,
): Promise<void> {
  const { output, trace } = exchange;
  const { limits, store } = services;
  const upstream = exchange.upstreamFor(request.model);
  checkHostedTools(request, policy, exchange);
  const sent = {
    protocol: exchange.protocol,
    restored: await restore(document, request, upstream.name, exchange, store),
  };
  const { protocol, restored } = await withTextCalls(document, sent, policy, memoryOf(store, upstream.name, exchange));
  const { conversation } = restored;
  const ask = asker(exchange, path, conversation.model, policy, limits);
  const hides = hidesText(policy);
  const thinking =
    protocol.thinking &&
    new BoundThinking({ thinking: protocol.thinking, exchange, store, policy, document, restored, hides });
  const post = (body: Uint8Array): Promise<UpstreamReply> => {
    trace.cost.forwarded();
    return upstream.send(exchange, { path, body });
  };
  const send = async (edits: readonly Edit[]): Promise<UpstreamReply> =>
    thinking ? thinking.send(edits, post) : post(restored.apply(edits));
  let early: Promise<UpstreamReply> | undefined;
  const ahead = (edits: readonly Edit[]): void => {
    early = send(edits);
    // Its fault is met below, once the scan is done.
    early.catch(() => undefined);
  };
  const prepared = await prepare(conversation, policy, services, exchange, ask, ahead)
    .then((scanned) => withReturns(scanned, store, exchange))
    .catch((error: unknown) => {
      early?.then(release).catch(() => undefined);
      throw error;
    });
  const { answer: filter, reasoning } = (await textFilters(prepared, exchange)) ?? {};
  const direct = protocol.writer(conversation, output, filter, reasoning);
  const holdsBack = conversation.stream && conversation.structuredOutput && prepared.hiding?.references.hidesText;
  const holding = holdsBack ? new LastRoundWriter(direct) : undefined;
  const writer = holding ?? direct;

  exchange.writer = writer;

  const transcribe = (steps: readonly Step[]): string[] => protocol.transcribe(document, steps);
  const rounds = new Rounds({ exchange, services, policy, path, restored, prepared, filter, transcribe, thinking });
  /** Whether the answer is the model's own, and no error of the upstream. */
  const answer = async (): Promise<boolean> => {
    for (;;) {
      const appended = rounds.past.map((round): Edit => ({ ...round, kind: "append-round" }));
      const reply = await (early ?? send([...prepared.edits, ...appended]));
      early = undefined;
      await cohort();
      if (reply.status >= 300) return relayFailure(exchange, reply).then(() => false);

      const event = await assemble(reply, { exchange, protocol, conversation, writer, limits });
      trace.cost.assembled(event);
      if (event.kind === "error") return writer.relayError(event.piece).then(() => false);

      checkSearch(event.reply, conversation, policy, exchange);
      const outcome = await rounds.conclude(event.reply);
      if (outcome.kind !== "continue") return finish(outcome, event.reply, writer, exchange).then(() => true);
      holding?.discard();
      if (!outcome.report) continue;
      exchange.announce("retry", outcome.report);
      trace.gate.retried();
    }
  };
  const answered = await answer().catch((error: unknown) => exchange.fail(error));
  await rounds.finishReviews();
  if (answered) trace.countOutcome();
}

async function release({ body }: UpstreamReply): Promise<void> {
  for await (const _ of body) break;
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
  exchange.trace.cost.written();
}
