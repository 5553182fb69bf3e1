import type { Protocol } from "../protocol.js";
import { apply } from "./apply.js";
import { ask } from "./ask.js";
import { decode } from "./decode.js";
import { PlainWriter } from "./plain-writer.js";
import { read } from "./read.js";
import { errorBody } from "./shape.js";
import { StreamWriter } from "./stream-writer.js";
import { transcribe } from "./transcribe.js";
import type { MessagesPiece, MessagesRaw } from "./types.js";

/** Anthropic's Messages. Its pieces and raw replies are opaque to callers. */
export const messages: Protocol = {
  name: "messages",
  read,
  apply,
  decode,
  writer: (conversation, output, filter) =>
    new (conversation.stream ? StreamWriter : PlainWriter)(conversation, output, filter),
  transcribe: (_body, steps) => transcribe(steps),
  ask,
  errorBody,
} satisfies Protocol<MessagesPiece, MessagesRaw>;
