import { isIP } from "node:net";
import { connect as connectTls } from "node:tls";
import { AbstractConnector, Cluster, Redis, type RedisOptions } from "ioredis";
import { FirebreakError, GatewayError, InputError, messageOf } from "../errors.js";
import type { RedisAddress } from "./redis-url.js";

const COMMAND_TIMEOUT_MS = 2000;
const START_TIMEOUT_MS = 5000;
const SLOTS_REFRESH_MS = 5000;

/** Redis has reached its `maxmemory`. */
export class RedisFull extends GatewayError {
  constructor() {
    super("store_unavailable", "The gateway's store is full. Try again shortly.");
  }
}

export interface Connection {
  /**
   * Runs a Lua script, which is atomic. Throws `store_unavailable` rather than wait for Redis to return. Some hosted
   * servers refuse a script that has no key, or that touches one which is not in `keys`.
   */
  run(script: string, keys: readonly string[], ...args: (string | number | Buffer)[]): Promise<unknown>;
  /** For `RedisFull`, which is no outage until making room has failed. */
  report(error: unknown): void;
  close(): void;
}

/** Tells each node the name that it is called by, which ioredis does not. A TLS proxy routes by that name. */
class NamingConnector extends AbstractConnector {
  constructor(private readonly options: unknown) {
    super(COMMAND_TIMEOUT_MS);
  }

  async connect(): Promise<ReturnType<typeof connectTls>> {
    const { host = "", port } = this.options as RedisOptions;
    this.connecting = true;
    const stream = connectTls({ host, port, servername: isIP(host) ? undefined : host });
    this.stream = stream.once("error", (error) => (this.firstError = error));
    return stream;
  }
}

function retryDelay(attempt: number): number {
  return Math.min(attempt * 100, 1000);
}

function clientFor({ nodes, cluster, tls, db, username, password }: RedisAddress): Redis | Cluster {
  const options = {
    username,
    password,
    ...(tls && { tls: {}, Connector: NamingConnector }),
    connectTimeout: COMMAND_TIMEOUT_MS,
    commandTimeout: COMMAND_TIMEOUT_MS,
    // Drops a silent connection, on which commands that timed out would otherwise pile up.
    socketTimeout: COMMAND_TIMEOUT_MS,
    // A command whose caller was told that it failed must not run later.
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
  } satisfies RedisOptions;
  const unqueued = { lazyConnect: true, enableOfflineQueue: false };
  if (cluster) {
    return new Cluster([...nodes], {
      ...unqueued,
      redisOptions: options,
      clusterRetryStrategy: retryDelay,
      maxRedirections: 3,
      slotsRefreshInterval: SLOTS_REFRESH_MS,
      // Certificates name hosts, not the addresses that they resolve to.
      dnsLookup: (name, found) => found(null, name),
    });
  }
  return new Redis({
    ...nodes[0],
    ...options,
    ...unqueued,
    db,
    retryStrategy: retryDelay,
    // After a failover, the same name leads to the new primary.
    reconnectOnError: ({ message }) => message.startsWith("READONLY"),
  });
}

/** Settles on the first error too: ioredis goes on after some, such as a database that does not exist. */
function started(client: Redis | Cluster): Promise<unknown> {
  return new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`not ready within ${START_TIMEOUT_MS} ms`)), START_TIMEOUT_MS).unref();
    client.once("error", (error) => reject(("lastNodeError" in error && error.lastNodeError) || error));
    client
      .connect()
      .then(() => client.eval("return 1", 1, "firebreak:{00}:start"))
      .then(resolve, reject);
  });
}

/** `onError` hears of each outage once. */
export async function connect(address: RedisAddress, onError?: (error: Error) => void): Promise<Connection> {
  const place = `Redis at ${address.nodes.map(({ host, port }) => `${host}:${port}`).join(", ")}`;
  // Only the message is passed on: an ioredis error carries its command, and that may hold the password.
  const reasonOf = (error: unknown): string => {
    const reason = messageOf(error instanceof AggregateError ? error.errors[0] : error).replace(/\.$/, "");
    return address.password ? reason.replaceAll(address.password, "***") : reason;
  };
  let healthy = false;
  const report = (error: unknown): void => {
    if (healthy) onError?.(new FirebreakError(`${place} failed: ${reasonOf(error)}.`));
    healthy = false;
  };

  const client = clientFor(address);
  client.on("error", report);
  try {
    await started(client);
  } catch (error) {
    client.disconnect();
    throw new InputError(`--redis: cannot use ${place}: ${reasonOf(error)}. Check that it runs, and check the URL.`);
  }
  healthy = true;

  return {
    async run(script, keys, ...args) {
      try {
        const reply = await client.callBuffer("eval", script, keys.length, ...keys, ...args);
        healthy = true;
        return reply;
      } catch (error) {
        if (/\bOOM\b/.test(messageOf(error))) throw new RedisFull();
        report(error);
        throw new GatewayError("store_unavailable", "The gateway's store does not answer. Try again shortly.");
      }
    },
    report,
    close: () => client.disconnect(),
  };
}
