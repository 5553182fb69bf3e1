import { z } from "zod";
import { messageSchema } from "../chat-messages.js";
import { completion, completionEvents } from "../scripted-reply.js";
import { type Dialect, openAiError } from "./dialect.js";

const requestSchema = z.object({
  model: z.string(),
  stream: z.boolean().nullish(),
  messages: z.array(messageSchema),
});

export const chatDialect: Dialect = {
  read(body) {
    const { model, stream, messages } = requestSchema.parse(body);
    return {
      stream: Boolean(stream),
      messages,
      body: (message) => completion(message, model),
      events: (message) => completionEvents(message, model),
    };
  },
  errorBody: openAiError,
};
