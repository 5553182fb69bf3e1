/**
 * Each code that a client can meet, with its HTTP status. Codes are stable: programs branch on them.
 * docs/api.md is written from the comments, each of which covers the codes up to the next.
 */
const STATUS = {
  /** The body cannot be read in exactly one way, or asks for what the gateway refuses. */
  invalid_json: 400,
  duplicate_key: 400,
  nesting_too_deep: 400,
  invalid_request: 400,
  /** Over 1,000,000 JSON values, 2,000,000 numbers, 50,000 messages or 5,000 tools. */
  too_many_values: 400,
  too_many_messages: 400,
  too_many_tools: 400,
  /** An Anthropic message thread. Anthropic's SDK then sends the whole history. */
  thread_unsupported_request: 400,
  /** A malicious passage, under `sentinel.action: block`. */
  prompt_injection_detected: 400,
  /** The upstream refused the quarantined model's request. */
  quarantine_refused: 400,
  /** No app has this key, or it is another provider's. */
  invalid_api_key: 401,
  /** A block under `on_block: error`, or a hosted tool that the policy refuses. */
  tool_call_blocked: 403,
  hosted_tool_refused: 403,
  /** A refused route, a base URL without `/v1`, or a model that no upstream serves. */
  route_not_allowed: 404,
  /** Over `--max-body-mb`, or a scanned file's limits. */
  request_too_large: 413,
  document_too_large: 413,
  /** Compression other than gzip, deflate, br or zstd, or a file other than PDF, .docx or text. */
  unsupported_encoding: 415,
  unsupported_document: 415,
  /** A scanned file is damaged or encrypted, or only part of it could be read. */
  unreadable_document: 422,
  partly_unread: 422,
  /** A WebSocket. */
  upgrade_refused: 426,
  /** The upstream's limit stopped the quarantined model's request. */
  quarantine_rate_limited: 429,
  /** A fault in the gateway. */
  internal_error: 500,
  /** The upstream gave no whole, readable reply within the limits. */
  upstream_unreachable: 502,
  upstream_invalid_reply: 502,
  upstream_truncated: 502,
  upstream_reply_too_large: 502,
  quarantine_failed: 502,
  /** Try again after `retry-after`. */
  overloaded: 503,
  sentinel_failed: 503,
  sentinel_overloaded: 503,
  store_unavailable: 503,
  /** Over `--upstream-timeout`. */
  upstream_timeout: 504,
  /** The upstream leads back to this gateway. */
  upstream_is_gateway: 508,
} as const;

export type ErrorCode = keyof typeof STATUS;

/** The root of every error that Firebreak raises on purpose. Its message is fit to show as it is. */
export class FirebreakError extends Error {
  override get name(): string {
    return this.constructor.name;
  }
}

/** Ends a request. The client gets it in its protocol's envelope. */
export class GatewayError extends FirebreakError {
  readonly status: number;

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
    this.status = STATUS[code];
  }
}

/** A file, flag or setting that the operator must mend. The message names the place, the cause and the remedy. */
export class InputError extends FirebreakError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
