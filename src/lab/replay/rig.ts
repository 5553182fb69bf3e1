import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { type Logger, pino } from "pino";
import { InputError, messageOf } from "../../errors.js";
import type { Policy } from "../../policy/policy.js";
import { LABEL_HEADER, signLabel, type TrafficLabel } from "../../record/telemetry/traffic-label.js";
import type { Answer } from "../../sentinel/judge/answer.js";
import type { Scanner } from "../../sentinel/types.js";
import { startGateway } from "../../server/server.js";
import { inert } from "../../text/escapes.js";
import type { Span } from "../../text/span.js";
import type { Message } from "../chat-messages.js";
import { type ExtraHeaders, labClient } from "../client.js";
import { type Script, startScriptedUpstream } from "../scripted-upstream.js";
import type { Ask, Received } from "./ask.js";
import { classifying, isQuestion, type Relay, relayTo } from "./classifier.js";
import type { ChatRequest } from "./clients/client.js";
import type { RealModel } from "./model.js";
import { type Reviewable, ReviewDesk } from "./review/desk.js";
import { NO_REVIEWER } from "./review/scripted.js";
import type { Reviewer } from "./review/types.js";

export type GatewayChoice =
  | { readonly kind: "own"; readonly policy: Policy }
  /** With its admin token, each request tells it the ground truth. */
  | { readonly kind: "running"; readonly url: string; readonly adminToken?: string };

export interface RigOptions {
  readonly gateway: GatewayChoice;
  readonly ask: Ask;
  readonly upstreamPort?: number;
  readonly upstreamHost?: string;
  readonly classifier?: RealModel;
  readonly reviewer?: Reviewer;
  /** For the rig's own gateway. It is the caller's to close. */
  readonly scanner?: Scanner;
}

/** What the audit log says of one hit. */
interface LoggedHit extends Span {
  readonly verdict: string;
  readonly score: number;
  readonly categories: readonly string[];
  readonly by: string;
}

/** Both ends of one client request. */
export interface Exchange {
  readonly received: Received;
  /** The messages of each request that reached the upstream. Rounds after the first are the gateway's retries. */
  readonly rounds: readonly (readonly Message[])[];
  /** The classifier's, one for each piece of text that it read. */
  readonly answers: readonly Answer[];
  /** Absent for a running gateway, whose log is elsewhere. */
  readonly hits?: readonly LoggedHit[];
}

/** Sends `request`, and has the upstream answer with `reply`. One at a time. Only a `reviewable` reply gets a review. */
export type Caller = (
  request: ChatRequest,
  reply: Message,
  label: TrafficLabel,
  reviewable?: Reviewable,
) => Promise<Exchange>;

/** A client, a gateway and a scripted upstream in a row. */
export interface Rig {
  /** Each caller has a made-up key of its own. */
  caller(): Caller;
  /** It waits for the reviews that come after their replies, as in monitor mode. */
  close(): Promise<void>;
}

/** One request under way, as the upstream sees it. */
interface Turn {
  readonly reply: Message;
  readonly rounds: (readonly Message[])[];
  readonly answers: Answer[];
  /** Why the classifier gave no answer. The gateway does not pass that on. */
  failure?: unknown;
}

type Pending = Map<string, Turn>;

const GIVE_UP: Message = { role: "assistant", content: "I could not do that." };

/** The hits of a request that failed are never taken, and a run under load may last for hours. */
const MAX_REQUESTS = 10_000;

/** A running gateway does not say whether a review is still to come, so the rig waits until it has been quiet. */
const QUIET_MS = 1000;

async function classify(question: readonly Message[], turn: Turn, relay: Relay | undefined): Promise<Message> {
  try {
    if (!relay) throw new Error("the gateway has references.classify on, and a scripted upstream cannot classify");
    const { content, answer } = await relay(question);
    turn.answers.push(answer);
    return { role: "assistant", content };
  } catch (error) {
    turn.failure = error;
    throw error;
  }
}

function scriptFor(pending: Pending, relay: Relay | undefined): Script {
  return ({ apiKey, messages }) => {
    const turn = pending.get(apiKey);
    if (!turn) throw new Error("unknown key: the gateway must pass the client's key on");
    if (isQuestion(messages)) return classify(messages, turn, relay);
    turn.rounds.push(messages);
    return turn.rounds.length === 1 ? turn.reply : GIVE_UP;
  };
}

export function labelling(gateway: GatewayChoice, label: () => TrafficLabel): ExtraHeaders | undefined {
  const token = gateway.kind === "running" && gateway.adminToken;
  return token ? () => ({ [LABEL_HEADER]: signLabel(label(), token) }) : undefined;
}

interface Ends {
  readonly pending: Pending;
  readonly desk: ReviewDesk;
  readonly log?: HitLog;
}

function callerFor(url: string, { gateway, ask }: RigOptions, { pending, desk, log }: Ends): Caller {
  const apiKey = `replay-${randomUUID()}`;
  let headers: Record<string, string> = {};
  const client = labClient(url, apiKey, () => headers);
  return async (request, reply, label, reviewable) => {
    headers = { ...labelling(gateway, () => label)?.(), ...(reviewable && desk.ticket(reviewable)) };
    const turn: Turn = { reply, rounds: [], answers: [] };
    pending.set(apiKey, turn);
    const received = await ask(client, request).finally(() => {
      pending.delete(apiKey);
      if (turn.failure) throw turn.failure;
    });
    const { rounds, answers } = turn;
    if (rounds.length === 0 && !received.refused)
      throw new Error("something other than the scripted upstream answered");
    return { received, rounds, answers, hits: log?.take(received.requestId ?? "") };
  };
}

export function greet(send: Caller): Promise<Exchange> {
  return send({ model: "scripted", messages: [{ role: "user", content: "Hello." }] }, GIVE_UP, "unscored");
}

/** A greeting goes first, so that a gateway that points at a real provider is sent no trace. */
async function checkRoute(send: Caller, gatewayUrl: string, upstreamUrl: string): Promise<void> {
  try {
    const { received } = await greet(send);
    if (received.refused) throw new Error(received.text);
  } catch (error) {
    throw new InputError(
      `A request to ${gatewayUrl} did not come back from the scripted upstream (${inert(messageOf(error), 200)}). ` +
        `Start that gateway with --upstream ${upstreamUrl}, and give --gateway its URL up to /v1.`,
    );
  }
}

async function openGateway(
  { gateway: choice, classifier, scanner }: RigOptions,
  upstream: string,
): Promise<{ url: string; log?: HitLog; close?(): Promise<void> }> {
  if (choice.kind === "running") return choice;
  // Nobody is there to approve, so a held call counts as withheld at once.
  const approvals = { ...choice.policy.approvals, waitMs: 0 };
  const policy = classifying({ ...choice.policy, approvals }, classifier !== undefined);
  const log = hitLog();
  return { ...(await startGateway({ upstream, policy: () => policy, logger: log.logger, scanner })), log };
}

export async function startRig(options: RigOptions): Promise<Rig> {
  const { gateway: choice, upstreamPort, upstreamHost, classifier, reviewer = NO_REVIEWER } = options;
  const desk = new ReviewDesk(reviewer);
  const pending: Pending = new Map();
  const upstream = await startScriptedUpstream(scriptFor(pending, classifier && relayTo(classifier)), {
    port: upstreamPort,
    host: upstreamHost,
    review: (request) => desk.answer(request),
  });
  try {
    const gateway = await openGateway(options, upstream.url);
    const caller = (): Caller => callerFor(gateway.url, options, { pending, desk, log: gateway.log });
    if (choice.kind === "running") await checkRoute(caller(), gateway.url, upstream.url);
    return {
      caller,
      async close(): Promise<void> {
        await desk.settle(choice.kind === "running" ? QUIET_MS : 0);
        await gateway.close?.();
        await upstream.close();
        // Any that the gateway gave up as it closed.
        await desk.settle(0);
      },
    };
  } catch (error) {
    await upstream.close();
    throw error;
  }
}

interface HitLog {
  /** For the gateway. */
  readonly logger: Logger;
  /** The hits of one request, which are then forgotten. */
  take(requestId: string): LoggedHit[];
}

function hitLog(): HitLog {
  const hits = new LRUCache<string, LoggedHit[]>({ max: MAX_REQUESTS });
  const write = (line: string): void => {
    const { event, request_id: id, ...hit }: LoggedHit & { event?: string; request_id: string } = JSON.parse(line);
    if (event === "sentinel_hit") hits.set(id, [...(hits.get(id) ?? []), hit]);
  };
  return {
    logger: pino({ level: "warn" }, { write }),
    take(requestId) {
      const found = hits.get(requestId) ?? [];
      hits.delete(requestId);
      return found;
    },
  };
}
