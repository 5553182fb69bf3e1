import { Readable } from "node:stream";
import { type Context, label } from "../analysis/label.js";
import { GatewayError } from "../errors.js";
import { withholds } from "../gate/decision.js";
import { explain } from "../gate/notice.js";
import type { Policy } from "../policy/policy.js";
import { chat } from "../protocols/chat/index.js";
import type { Conversation } from "../protocols/conversation.js";
import { checkConversation, REQUEST_LISTS } from "../protocols/json-limits.js";
import { parseJsonDocument } from "../protocols/json-parse.js";
import { messages } from "../protocols/messages/index.js";
import type { Protocol, Reply } from "../protocols/protocol.js";
import { responses } from "../protocols/responses/index.js";
import { type Decided, decideCalls, type Inspection } from "./inspection.js";
import type { Limits } from "./limits.js";
import type { PlantedValues } from "./planted-values.js";
import { withTextCalls } from "./text-calls.js";

export interface CallDecision {
  /** The provider's id of the call. */
  readonly id?: string;
  readonly tool: string;
  /** What the policy says, in monitor mode too. */
  readonly action: "allow" | "flag" | "approve" | "block";
  readonly rule?: string;
  /** One line for the operator, unless the action is `allow`. */
  readonly explanation?: string;
}

export interface Judgement {
  /** False if any call is blocked or needs approval. Then run none of them. */
  readonly allowed: boolean;
  /** In the reply's order. */
  readonly calls: readonly CallDecision[];
}

export const PROTOCOLS: ReadonlyMap<unknown, Protocol> = new Map(Object.entries({ chat, responses, messages }));

/** A request and its reply, which went through somebody else's gateway. */
interface Hearing {
  readonly adapter: Protocol;
  readonly request: Uint8Array;
  readonly reply: Uint8Array;
  readonly policy: Policy;
  readonly app: string;
  readonly limits: Limits;
  /** Absent where there is no store. */
  readonly planted?: PlantedValues;
  inspect(labelled: Context): Promise<Inspection>;
}

/** The decisions on each choice's calls, with no review and no approval. It throws whenever it cannot decide. */
export async function judge(
  hearing: Hearing,
): Promise<Pick<Inspection, "context" | "alerts"> & { decided: Decided[][] }> {
  const { adapter, policy, app, limits } = hearing;
  const request = parseJsonDocument(hearing.request, limits.maxDepth, { lists: REQUEST_LISTS });
  const sent = { conversation: checkConversation(adapter.read(request)), apply: () => request.bytes };
  const { protocol, restored } = await withTextCalls(request, { protocol: adapter, restored: sent }, policy);
  const { conversation } = restored;
  const reply = await readReply(protocol, hearing.reply, conversation, limits);

  const { context: seen, alerts, refused } = await hearing.inspect(label(conversation, policy));
  if (refused)
    throw new GatewayError("prompt_injection_detected", "The request holds a prompt injection. Discard its reply.");
  // A hosted tool's output is no passage, but the model has read it.
  const known = reply.unseenInput ? { ...seen, untrusted: true } : seen;
  const context =
    (await hearing.planted?.recognise(
      reply.choices.flatMap(({ calls }) => calls),
      known,
    )) ?? known;
  const decided = await Promise.all(reply.choices.map(({ calls }) => decideCalls(calls, context, { app, alerts })));
  const passing = decided.filter((calls) => !calls.some(({ decision }) => withholds(decision))).flat();
  await hearing.planted?.remember(
    passing.flatMap(({ examined }) => examined?.profile ?? []),
    context,
  );
  return { context, alerts, decided };
}

async function readReply(
  protocol: Protocol,
  body: Uint8Array,
  conversation: Conversation,
  limits: Limits,
): Promise<Reply> {
  const sizes = { maxBytes: limits.maxReplyBytes };
  for await (const event of protocol.decode(Readable.from([body]), { ...conversation, stream: false }, sizes)) {
    if (event.kind === "reply") return event.reply;
  }
  throw new GatewayError("upstream_invalid_reply", "The reply is the provider's error, and has no calls to judge.");
}

export function judgementOf(decided: readonly Decided[]): Judgement {
  const calls = decided.map(({ call: { id, name }, decision }): CallDecision => {
    const { action, rule } = decision;
    return { id, tool: name, action, rule, explanation: decision.action === "allow" ? undefined : explain(decision) };
  });
  return { allowed: !decided.some(({ decision }) => withholds(decision)), calls };
}
