import { GatewayError, InputError } from "../../errors.js";
import { chat } from "../../protocols/chat/index.js";
import type { Conversation, ToolCall } from "../../protocols/conversation.js";
import { JsonDocument } from "../../protocols/json-document.js";
import { DEFAULT_NAME } from "../../server/routing/settings.js";
import { inert } from "../../text/escapes.js";
import type { Message } from "../chat-messages.js";
import { type Trace, turnsOf } from "../replay/trace.js";

/** One request of a trace and the calls that answered it, as the gateway reads them. */
export interface Request {
  readonly line: number;
  /** The index of the reply. */
  readonly message: number;
  readonly app: string;
  readonly conversation: Conversation;
  readonly calls: readonly ToolCall[];
}

function read({ file, line, model, tools, functions }: Trace, messages: readonly Message[]): Conversation {
  const value = { model, messages, tools, functions };
  try {
    return chat.read(new JsonDocument(Buffer.from(JSON.stringify(value)), value));
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    throw new InputError(`${file}:${line}: ${inert(error.message, 200)} The trace format is in docs/measure.md.`);
  }
}

export function* requestsOf(trace: Trace): Generator<Request> {
  const { app = DEFAULT_NAME, replies } = trace.recorded ?? {};
  for (const [position, [message, reply]] of turnsOf(trace).entries()) {
    const whole = read(trace, [...trace.messages.slice(0, message), reply]);
    const last = whole.turns.at(-1);
    yield {
      line: replies?.[position]?.line ?? trace.line,
      message,
      app,
      conversation: { ...whole, turns: whole.turns.slice(0, -1) },
      calls: last?.role === "assistant" ? last.calls : [],
    };
  }
}
