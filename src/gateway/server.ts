import { type Logger, pino } from "pino";
import { adminApp } from "../admin/app.js";
import type { Policy } from "../policy/policy.js";
import { sharedScanner } from "../sentinel/cascade/index.js";
import type { Scanner } from "../sentinel/types.js";
import { memoryStore } from "../store/memory.js";
import type { Store } from "../store/store.js";
import { Telemetry } from "../telemetry/telemetry.js";
import { trafficApp } from "./app.js";
import type { Proxies } from "./connection.js";
import { DEFAULT_LIMITS, type Limits } from "./limits.js";
import { type Listener, listen } from "./listen.js";
import { PREFIX } from "./routes.js";
import { Router } from "./routing/router.js";
import { type App, DEFAULT_NAME, soleUpstream, type UpstreamSettings } from "./routing/settings.js";
import { Upstream } from "./upstream.js";
import { parseUpstream, refuseOwnAddress } from "./upstream-url.js";

export const LOOPBACK = "127.0.0.1";

export interface GatewayOptions {
  /** A base URL that ends where `OPENAI_BASE_URL` would, or several upstreams, of which the first that fits is used. */
  readonly upstream: string | readonly UpstreamSettings[];
  /** Asked once for each request. */
  readonly policy: () => Policy;
  /** With these, a request must be from one of them. Default: one app with `policy`, which needs no key. */
  readonly apps?: readonly App[];
  /** Default: none, whatever the environment says. */
  readonly proxies?: Proxies;
  readonly host?: string;
  /** 0, the default, takes any free port. So does `adminPort`. */
  readonly port?: number;
  readonly adminHost?: string;
  readonly adminPort?: number;
  /** Gets the audit lines. Without one the gateway is silent. */
  readonly logger?: Logger;
  readonly limits?: Partial<Limits>;
  /** Default: the embedded models, which start on first use. It is the caller's to close. */
  readonly scanner?: Scanner;
  /** Default: this process's memory. It is the caller's to close. */
  readonly store?: Store;
}

export interface Gateway {
  /** The value for `OPENAI_BASE_URL`. */
  readonly url: string;
  readonly adminUrl: string;
  readonly telemetry: Telemetry;
  /** Lets requests in flight finish, for up to `limits.shutdownMs`. */
  close(): Promise<void>;
}

export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const { policy, host = LOOPBACK, port = 0, adminHost = LOOPBACK, adminPort = 0, scanner = sharedScanner() } = options;
  const store = options.store ?? memoryStore();
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const { upstream, proxies, apps = [{ name: DEFAULT_NAME, policy }] } = options;
  const settings = typeof upstream === "string" ? [soleUpstream(parseUpstream(upstream))] : upstream;
  const upstreams = settings.map((each) => new Upstream(each, limits, proxies));
  const telemetry = new Telemetry(options.logger ?? pino({ enabled: false }), apps);

  let traffic: Listener | undefined;
  let admin: Listener | undefined;
  let closing: Promise<void> | undefined;
  async function stop(): Promise<void> {
    // The admin port goes last, so that it can report the drain.
    await traffic?.close(limits.shutdownMs);
    await Promise.all([admin?.close(0), ...upstreams.map((each) => each.close())]);
  }

  try {
    traffic = await listen(trafficApp({ limits, scanner, store }, new Router(apps, upstreams), telemetry).fetch, {
      host,
      port,
      flags: { host: "--host", port: "--port" },
    });
    for (const { url } of settings) refuseOwnAddress(url, new URL(traffic.origin));
    admin = await listen(adminApp({ registry: telemetry.registry, ready: () => !closing }).fetch, {
      host: adminHost,
      port: adminPort,
      flags: { host: "--admin-host", port: "--admin-port" },
    });
  } catch (error) {
    await stop();
    throw error;
  }
  return { url: traffic.origin + PREFIX, adminUrl: admin.origin, telemetry, close: () => (closing ??= stop()) };
}
