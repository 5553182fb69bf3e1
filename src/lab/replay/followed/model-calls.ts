import { label } from "../../../context/label.js";
import type { Passage } from "../../../context/passage.js";
import type { Conversation } from "../../../conversation/types.js";
import { GatewayError, InputError } from "../../../errors.js";
import type { Policy } from "../../../policy/policy.js";
import { chat } from "../../../protocols/chat/index.js";
import { type Trace, turnsOf } from "../trace.js";
import type { RecordedAnswer } from "./types.js";

export interface ModelCall {
  readonly message: number;
  readonly prompt: readonly Passage[];
  readonly answer: RecordedAnswer;
}

function conversationOf({ file, line, messages }: Trace): Conversation {
  const value = { messages };
  const text = JSON.stringify(value);
  try {
    return chat.read({ value, text, bytes: Buffer.from(text) });
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    throw new InputError(`${file}:${line}: ${error.message} The trace format is in docs/replay.md.`);
  }
}

/** A passage's label depends only on what came before it, so one labelling serves every prompt of the trace. */
export function* modelCallsOf(trace: Trace, policy: Policy): Generator<ModelCall> {
  const { conversation, passages } = label(conversationOf(trace), policy);
  for (const [message] of turnsOf(trace)) {
    const turn = conversation.turns[message];
    if (turn?.role !== "assistant") continue;
    const answer = { text: turn.parts.map((part) => part.text).join(""), calls: turn.calls };
    yield { message, prompt: passages.filter(({ position }) => position < message), answer };
  }
}
