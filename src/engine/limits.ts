export interface Limits {
  /** Of a request body, both as sent and decompressed. */
  readonly maxBodyBytes: number;
  /** Requests in flight, open streams included. */
  readonly maxRequests: number;
  /** Of the bodies of all requests in flight, decompressed. */
  readonly maxHeldBytes: number;
  /** Of earlier requests' messages and tools, kept so that only what is new is read. */
  readonly cacheBytes: number;
  /** How long a client may keep the gateway waiting, by sending nothing more or by reading nothing. */
  readonly clientTimeoutMs: number;
  /** How deeply a request's JSON may nest. */
  readonly maxDepth: number;
  /** Of what is held of one upstream reply, and of a compressed reply once decompressed. */
  readonly maxReplyBytes: number;
  /** How long the upstream may be silent, before its head or within its body. */
  readonly upstreamTimeoutMs: number;
  /** How long a stream may be silent before the client gets a comment. 0 sends none. */
  readonly keepAliveMs: number;
  /** How long requests in flight may go on once the gateway is told to stop. */
  readonly shutdownMs: number;
}

export const MEGABYTE = 1024 * 1024;

export const DEFAULT_LIMITS: Limits = {
  maxBodyBytes: 64 * MEGABYTE,
  maxRequests: 5000,
  maxHeldBytes: 512 * MEGABYTE,
  cacheBytes: 32 * MEGABYTE,
  clientTimeoutMs: 60_000,
  maxDepth: 128,
  maxReplyBytes: 64 * MEGABYTE,
  // The official SDKs wait ten minutes, and the gateway must not be the first to give up.
  upstreamTimeoutMs: 900_000,
  keepAliveMs: 15_000,
  shutdownMs: 25_000,
};
