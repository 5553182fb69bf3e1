import { errorBody } from "../openai-error.js";
import type { Protocol } from "../protocol.js";
import { apply } from "./apply.js";
import { decode } from "./decode.js";
import { PlainWriter } from "./plain-writer.js";
import { read } from "./read.js";
import { StreamWriter } from "./stream-writer.js";
import type { ChatPiece, ChatRaw } from "./types.js";

const adapter: Protocol<ChatPiece, ChatRaw> = {
  name: "chat",
  read,
  apply,
  decode,
  writer: (conversation, output) =>
    conversation.stream ? new StreamWriter(conversation, output) : new PlainWriter(conversation, output),
  errorBody,
};

/** OpenAI's Chat Completions. Its pieces and raw replies are opaque to callers. */
export const chat: Protocol = adapter;
