import { setTimeout as sleep } from "node:timers/promises";
import { type Logger, pino } from "pino";
import { createApprovals } from "../engine/approvals/index.js";
import type { WebhookSettings } from "../engine/approvals/webhook.js";
import { DEFAULT_LIMITS, type Limits } from "../engine/limits.js";
import { messageOf } from "../errors.js";
import type { Policy } from "../policy/policy.js";
import { PieceCache } from "../protocols/pieces.js";
import { createDecisionLog } from "../record/decisions/log.js";
import type { DecisionSettings } from "../record/decisions/settings.js";
import type { Recorder } from "../record/recording/index.js";
import { SightWatch } from "../record/sight/watch.js";
import { Telemetry } from "../record/telemetry/telemetry.js";
import { sharedScanner } from "../sentinel/cascade/index.js";
import type { Scanner } from "../sentinel/types.js";
import { memoryStore } from "../store/memory.js";
import type { Store } from "../store/store.js";
import { LOOPBACK, parseUpstream, refuseOwnAddress } from "./addresses.js";
import { adminApp } from "./admin/app.js";
import { newAdminToken } from "./admin-token.js";
import { trafficApp } from "./app.js";
import type { Admins } from "./config/admins.js";
import { type Listener, listen } from "./listen.js";
import { Capacity } from "./overload.js";
import type { Proxies } from "./proxies.js";
import { type ModelState, type Readiness, readiness } from "./readiness.js";
import { PREFIX } from "./routes.js";
import { Router } from "./routing/router.js";
import { type App, DEFAULT_NAME, soleUpstream, type UpstreamSettings } from "./routing/settings.js";
import { Upstream } from "./upstream.js";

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
  /** For the admin API and for traffic labels. Default: a random one. */
  readonly adminToken?: string;
  readonly admins?: Admins;
  readonly decisions?: Partial<DecisionSettings>;
  /** Is told of each call that awaits approval. */
  readonly webhook?: WebhookSettings;
  /** It is the caller's to close. */
  readonly recorder?: Recorder;
  /** How long `close` goes on accepting traffic while `/readyz` fails. Default: 0. */
  readonly drainDelayMs?: number;
  /** Whether the scanner's models are loaded. Default: they count as loaded. */
  readonly models?: () => ModelState;
  /** The text of `/metrics`. Default: this gateway's own. */
  readonly metrics?: () => Promise<string>;
}

export interface Gateway {
  /** The value for `OPENAI_BASE_URL`. */
  readonly url: string;
  readonly adminUrl: string;
  readonly adminToken: string;
  readonly telemetry: Telemetry;
  /** After `drainDelayMs`, lets requests in flight finish for up to `limits.shutdownMs`, and stores their decisions. */
  close(): Promise<void>;
}

export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const { policy, host = LOOPBACK, port = 0, adminHost = LOOPBACK, adminPort = 0, scanner = sharedScanner() } = options;
  const store = options.store ?? memoryStore();
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const { upstream, proxies, apps = [{ name: DEFAULT_NAME, policy }] } = options;
  const settings = typeof upstream === "string" ? [soleUpstream(parseUpstream(upstream))] : upstream;
  const { adminToken = newAdminToken(), logger = pino({ enabled: false }), recorder, webhook } = options;
  const watch = new SightWatch(store, logger);
  const telemetry = new Telemetry(logger, apps, watch, store, adminToken);
  const { metrics = () => telemetry.registry.metrics(), models = () => "ready", drainDelayMs } = options;
  const approvals = createApprovals({ store, webhook });
  const decisions = createDecisionLog({
    ...options.decisions,
    store,
    onDrop: (count) => telemetry.decisionsDropped(count),
    onError: (error) =>
      logger.error({ event: "decision_log_failure", detail: messageOf(error) }, "a decision was not stored"),
  });
  const upstreams = settings.map((each) => new Upstream(each, limits, proxies));
  const capacity = new Capacity(limits);
  capacity.showIn(telemetry.registry);
  const pieces = new PieceCache(limits.cacheBytes, limits.maxDepth);
  const services = { limits, pieces, scanner, store, decisions, approvals, recorder };

  let traffic: Listener | undefined;
  let admin: Listener | undefined;
  let closing: Promise<void> | undefined;
  async function stop(delayMs = 0): Promise<void> {
    traffic?.drain();
    if (delayMs > 0) await sleep(delayMs);
    const deadline = performance.now() + limits.shutdownMs;
    // A held call is answered now. Its approval stays open, so a retry finds it on another replica.
    await Promise.all([approvals.close(), traffic?.close(limits.shutdownMs)]);
    await capacity.idle(deadline - performance.now());
    await decisions.flush();
    // The admin port goes last, so that it can report the drain.
    await Promise.all([admin?.close(0), ...upstreams.map((each) => each.close())]);
  }

  try {
    traffic = await listen(trafficApp(services, capacity, new Router(apps, upstreams), telemetry).fetch, {
      host,
      port,
      clientTimeoutMs: limits.clientTimeoutMs,
      flags: { host: "--host", port: "--port" },
    });
    for (const { url } of settings) refuseOwnAddress(url, new URL(traffic.origin));
    const ready = (): Promise<Readiness> => readiness(Boolean(closing), models(), store);
    admin = await listen(
      adminApp({
        metrics,
        ready,
        token: adminToken,
        admins: options.admins,
        store,
        decisions,
        approvals,
        apps,
        telemetry,
        watch,
      }).fetch,
      {
        host: adminHost,
        port: adminPort,
        clientTimeoutMs: limits.clientTimeoutMs,
        flags: { host: "--admin-host", port: "--admin-port" },
      },
    );
  } catch (error) {
    await stop();
    throw error;
  }
  const close = (): Promise<void> => (closing ??= stop(drainDelayMs));
  return { url: traffic.origin + PREFIX, adminUrl: admin.origin, adminToken, telemetry, close };
}
