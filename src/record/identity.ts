import type { IncomingHttpHeaders } from "node:http";
import { isObject, jsonOrUndefined } from "../protocols/json-shape.js";
import { detached } from "../text/cache.js";
import { inert } from "../text/escapes.js";
import { maskTokens } from "../text/secrets.js";

/** Whom a request says it is for. The app's word is taken, so no rule reads it. */
export interface Identity {
  readonly user?: string;
  readonly conversation?: string;
}

const MAX_LENGTH = 200;
const MAX_PACKED = 2000;

const USER_HEADERS = ["x-user-id", "x-openwebui-user-id", "helicone-user-id", "x-litellm-end-user-id"];
const SESSION_HEADERS = [
  "x-conversation-id",
  "conversation-id",
  "conversation_id",
  "x-session-id",
  "session-id",
  "session_id",
  "x-claude-code-session-id",
  "x-session-affinity",
  "x-openwebui-chat-id",
  "helicone-session-id",
  "x-litellm-session-id",
];

export function identityOf(body: unknown, headers: IncomingHttpHeaders): Identity {
  const { safety_identifier, user, metadata, conversation }: Record<string, unknown> = isObject(body) ? body : {};
  const { user_id, session_id, conversation_id }: Record<string, unknown> = isObject(metadata) ? metadata : {};
  const packed = unpack(user_id);
  const inHeaders = (names: readonly string[]): unknown => headers[names.find((name) => headers[name]) ?? ""];
  const thread = isObject(conversation) ? conversation.id : conversation;
  return {
    user: firstName(safety_identifier, user, packed.user, inHeaders(USER_HEADERS)),
    conversation: firstName(thread, conversation_id, session_id, packed.session, inHeaders(SESSION_HEADERS)),
  };
}

/** Claude Code puts its session into `metadata.user_id`: as JSON, or in older versions after `_session_`. */
function unpack(id: unknown): { user?: unknown; session?: unknown } {
  if (typeof id !== "string" || id.length > MAX_PACKED) return { user: id };
  const fields = id.startsWith("{") ? jsonOrUndefined(id) : undefined;
  if (isObject(fields)) return { user: fields.account_uuid || fields.device_id || id, session: fields.session_id };
  const [, user = id, session] = /^(user_\w+_account_[\da-f-]*)_session_([\da-f-]+)$/.exec(id) ?? [];
  return { user, session };
}

function firstName(...values: unknown[]): string | undefined {
  const name = values.find((value) => typeof value === "number" || (typeof value === "string" && value !== ""));
  return name === undefined ? undefined : detached(inert(maskTokens(String(name).slice(0, MAX_PACKED)), MAX_LENGTH));
}
