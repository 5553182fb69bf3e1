import { errorBody } from "../openai-error.js";
import type { Protocol } from "../protocol.js";
import { apply } from "./apply.js";
import { decode } from "./decode.js";
import { restore } from "./history/index.js";
import { PlainWriter } from "./plain-writer.js";
import { read } from "./read.js";
import { StreamWriter } from "./stream-writer.js";
import type { ResponsesPiece, ResponsesRaw } from "./types.js";

const adapter: Protocol<ResponsesPiece, ResponsesRaw> = {
  name: "responses",
  read,
  restore,
  apply,
  decode,
  writer: (conversation, output) => new (conversation.stream ? StreamWriter : PlainWriter)(conversation, output),
  errorBody,
};

/** OpenAI's Responses API. */
export const responses: Protocol = adapter;
