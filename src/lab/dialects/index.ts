import { chatDialect } from "./chat.js";
import type { Dialect, ProtocolName } from "./dialect.js";
import { messagesDialect } from "./messages.js";
import { responsesDialect } from "./responses.js";

/** One set for each upstream, because the Responses dialect keeps history. */
export function createDialects(): Record<ProtocolName, Dialect> {
  return { chat: chatDialect, responses: responsesDialect(), messages: messagesDialect };
}
