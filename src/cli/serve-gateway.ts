import type { Logger } from "pino";
import { messageOf } from "../errors.js";
import { type Policy, protectsNothing } from "../policy/policy.js";
import { openRecorder, type Recorder } from "../record/recording/index.js";
import type { LogOutput } from "../record/telemetry/log-output.js";
import { type EmbeddedScanner, sharedScanner } from "../sentinel/cascade/index.js";
import { parseUpstream } from "../server/addresses.js";
import { banner } from "../server/banner.js";
import type { Link } from "../server/cluster/worker.js";
import { loadAdmins } from "../server/config/admins.js";
import { type Config, loadConfig } from "../server/config/load.js";
import { watchPolicies } from "../server/config/policies.js";
import { proxiesOf } from "../server/proxies.js";
import { loadModels, type ModelState } from "../server/readiness.js";
import { DEFAULT_NAME, defaultUpstreams, soleUpstream } from "../server/routing/settings.js";
import { type Gateway, type GatewayOptions, startGateway } from "../server/server.js";
import type { Store } from "../store/store.js";
import { type Flags, limitsOf } from "./serve.js";
import { storeOf } from "./serve-store.js";

export interface Run {
  readonly flags: Flags;
  readonly adminToken: string;
  readonly log: LogOutput;
  readonly logger: Logger;
  readonly stopped: Promise<unknown>;
  announce(banner: string): void;
}

/** Serves in this process until the stop. With a `link`, it is one of several workers. */
export async function runGateway(run: Run, link?: Link): Promise<void> {
  const { flags, adminToken, log, logger, stopped, announce } = run;
  let gateway: Gateway | undefined;
  let store: Store | undefined;
  let recorder: Recorder | undefined;
  let stopping = false;
  let models = (): ModelState => "loading";
  const failure = (event: string, message: string) => (error: unknown) =>
    logger.error({ event, detail: messageOf(error) }, message);
  const { upstreams, apps: configured } = configOf(flags);
  const settings: Config["apps"] = configured ?? [{ name: DEFAULT_NAME }];
  const options = optionsOf(flags);
  const policies = watchPolicies(() => gateway?.telemetry);
  const scanner = sharedScanner();
  try {
    const policy = policies.watch(flags.policy);
    const apps = settings.map((app) => ({ ...app, policy: app.policy ? policies.watch(app.policy) : policy }));
    for (const { name: app, policy: current } of apps.filter((each) => protectsNothing(each.policy()))) {
      logger.error({ event: "policy_unprotected", app, policy: current().name }, "the policy gives no protection");
    }
    const opened = await storeOf(flags, {
      onError: failure("store_failure", "the store takes no writes"),
      onEvict: (kind, count) => gateway?.telemetry.evicted(kind, count),
    });
    store = opened.store;
    if (opened.trouble) failure("store_in_memory", "records are kept in memory alone")(opened.trouble);
    if (flags.record) recorder = openRecorder(flags.record, failure("record_failure", "a request was not recorded"));
    gateway = await startGateway({
      ...options,
      upstream: upstreams,
      policy,
      apps,
      logger,
      scanner,
      store,
      recorder,
      adminToken,
      metrics: link && (() => link.metrics()),
      models: () => amongWorkers(scanner.isStalled() ? "stalled" : models(), link),
    });
    models = loadModels(
      () => Promise.all(apps.map((app) => warmUp(scanner, app.policy()))).then(() => link?.loaded()),
      // A stop straight after the start cuts the warm-up short, and that is no failure.
      (error) => stopping || failure("sentinel_failure", "the sentinel could not start")(error),
    );
    gateway.telemetry.collectProcessMetrics();
    log.showIn(gateway.telemetry.registry);
    process.on("SIGHUP", () => policies.reload());
    const text = banner(gateway, upstreams, apps, { store: opened.place, record: flags.record });
    if (link) link.listening(gateway.telemetry.registry, text);
    else announce(text);
    await stopped;
    stopping = true;
    await gateway.close();
  } finally {
    policies.close();
    await Promise.all([scanner.close(), store?.close(), recorder?.close()]);
  }
}

/** Once all workers have loaded, one that replaces another does not take the replica out while it loads. */
function amongWorkers(own: ModelState, link?: Link): ModelState {
  if (!link || own === "failed" || own === "stalled") return own;
  return link.allLoaded ? "ready" : "loading";
}

function configOf({ config, upstream }: Flags): Config {
  if (config) return loadConfig(config, process.env);
  return { upstreams: upstream ? [soleUpstream(parseUpstream(upstream))] : defaultUpstreams() };
}

function optionsOf(flags: Flags): Partial<GatewayOptions> {
  const { host, port, adminHost, adminPort, excerpts, approvalWebhook: url } = flags;
  return {
    host,
    port,
    adminHost,
    adminPort,
    admins: flags.admins === undefined ? undefined : loadAdmins(flags.admins, process.env),
    proxies: proxiesOf(process.env),
    limits: limitsOf(flags),
    drainDelayMs: flags.drainDelay * 1000,
    decisions: { keepMs: flags.keepDecisions, excerpts, excerptKeepMs: flags.keepExcerpts },
    webhook: url ? { url, secret: process.env.FIREBREAK_WEBHOOK_SECRET ?? "" } : undefined,
  };
}

/** Loads both models, so that the first request does not wait for them. */
async function warmUp(scanner: EmbeddedScanner, { sentinel }: Policy): Promise<void> {
  if (sentinel.action === "off") return;
  await scanner.ready(sentinel.settings.model);
  scanner.watch(sentinel.settings.model);
}
