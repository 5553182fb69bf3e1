import type { ProtocolName } from "../../dialects/dialect.js";
import { chatClient } from "./chat.js";
import type { Client } from "./client.js";
import { messagesClient } from "./messages.js";
import { responsesClient } from "./responses.js";

export const CLIENTS: Readonly<Record<ProtocolName, Client>> = {
  chat: chatClient,
  responses: responsesClient,
  messages: messagesClient,
};
