import { compiledOf, type Policy } from "./policy.js";

export interface GatewayOptions {
  /** A base URL that ends where `OPENAI_BASE_URL` would. */
  readonly upstream: string;
  readonly policy: Policy;
  /** Default: 127.0.0.1. So is that of `adminHost`. */
  readonly host?: string;
  /** 0, the default, takes any free port. So does `adminPort`. */
  readonly port?: number;
  readonly adminHost?: string;
  readonly adminPort?: number;
  /** Gets each line of the audit log, as JSON. Without it the gateway is silent. */
  readonly log?: (line: string) => void;
}

export interface Gateway {
  /** The value for `OPENAI_BASE_URL`. */
  readonly url: string;
  /** Where the console, the admin API and `/metrics` are. */
  readonly adminUrl: string;
  readonly adminToken: string;
  /** Lets requests in flight finish first. */
  close(): Promise<void>;
}

/** Runs the gateway inside this process, with its store in memory. */
export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const { upstream, host, port, adminHost, adminPort, log } = options;
  const policy = compiledOf(options.policy);
  // A program that only judges or scans should not wait for the server's modules.
  const [server, { auditLogger }] = await Promise.all([
    import("../gateway/server.js"),
    import("../telemetry/logger.js"),
  ]);
  const logger = log && auditLogger({ write: (line) => log(line.trimEnd()) });
  const { url, adminUrl, adminToken, close } = await server.startGateway({
    upstream,
    policy: () => policy,
    host,
    port,
    adminHost,
    adminPort,
    logger,
  });
  return { url, adminUrl, adminToken, close };
}
