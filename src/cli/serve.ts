import { Command, InvalidArgumentError, Option } from "commander";
import { type LevelWithSilent, type Logger, pino } from "pino";
import { type Config, loadConfig } from "../config/load.js";
import { watchPolicies } from "../config/policies.js";
import { messageOf } from "../errors.js";
import { banner } from "../gateway/banner.js";
import { proxiesOf } from "../gateway/connection.js";
import { DEFAULT_LIMITS, type Limits, MEGABYTE } from "../gateway/limits.js";
import { DEFAULT_NAME, defaultUpstreams, soleUpstream } from "../gateway/routing/settings.js";
import { type Gateway, LOOPBACK, startGateway } from "../gateway/server.js";
import { parseUpstream } from "../gateway/upstream-url.js";
import type { Policy } from "../policy/policy.js";
import { type EmbeddedScanner, sharedScanner } from "../sentinel/cascade/index.js";
import { openStore } from "../store/open.js";
import type { Store } from "../store/store.js";
import { wholeNumber } from "./values.js";

interface Flags {
  readonly upstream?: string;
  readonly config?: string;
  readonly redis?: string;
  readonly policy: string;
  readonly host: string;
  readonly port: number;
  readonly adminHost: string;
  readonly adminPort: number;
  readonly maxBodyMb: number;
  readonly maxDepth: number;
  readonly maxReplyMb: number;
  readonly upstreamTimeout: number;
  readonly keepAlive: number;
  readonly shutdownTimeout: number;
  readonly logLevel: LevelWithSilent;
}

const SECOND = 1000;
const PORTS = [0, 65_535] as const;
/** A body becomes one string, and V8's strings end at 512 MB. */
const MEGABYTES = [1, 500] as const;
const DAY = 86_400;

export function serveCommand(): Command {
  const { maxBodyBytes, maxDepth, maxReplyBytes, upstreamTimeoutMs, keepAliveMs, shutdownMs } = DEFAULT_LIMITS;
  const options = [
    // Never from OPENAI_BASE_URL: in a shell that is set up for the app, that is the gateway itself.
    flag("--upstream <url>", "the provider's base URL (default: OpenAI's, and Anthropic's for /v1/messages)"),
    flag("--config <file>", "a YAML file with several upstreams and apps").conflicts("upstream"),
    flag("--redis <url>", "where replicas share their records; needs FIREBREAK_SECRET"),
    flag("--policy <name-or-file>", "a bundled policy's name, or a YAML file", "balanced"),
    flag("--host <address>", "where traffic is served", LOOPBACK),
    whole("--port <port>", "the traffic port; 0 takes any free one", 8787, PORTS),
    flag("--admin-host <address>", "where metrics and probes are served", LOOPBACK),
    whole("--admin-port <port>", "the admin port; 0 takes any free one", 9464, PORTS),
    whole("--max-body-mb <mb>", "the largest request body", maxBodyBytes / MEGABYTE, MEGABYTES),
    whole("--max-depth <levels>", "the deepest nesting of a request's JSON", maxDepth, [8, 1000]),
    whole("--max-reply-mb <mb>", "the most that is held of one reply", maxReplyBytes / MEGABYTE, MEGABYTES),
    whole("--upstream-timeout <seconds>", "how long the upstream may be silent", upstreamTimeoutMs / SECOND, [1, DAY]),
    whole("--keep-alive <seconds>", "silence before a stream gets a comment; 0: none", keepAliveMs / SECOND, [0, DAY]),
    whole("--shutdown-timeout <seconds>", "how long requests may go on after a stop", shutdownMs / SECOND, [0, DAY]),
    flag("--log-level <level>", "warn leaves out allowed calls", "info").choices(["info", "warn", "error", "silent"]),
  ];
  const command = new Command("serve").description("run the gateway").action(serve);
  for (const option of options) command.addOption(option);
  return command;
}

function flag(flags: string, description: string, fallback?: string | number): Option {
  const option = new Option(flags, description).default(fallback);
  return option.env(`FIREBREAK_${option.name().toUpperCase().replaceAll("-", "_")}`).argParser((text) => {
    // An empty host would listen on every interface.
    if (text.trim() === "") throw new InvalidArgumentError("Give a value, or leave it unset for the default.");
    return text.trim();
  });
}

function whole(flags: string, description: string, fallback: number, [min, max]: readonly [number, number]): Option {
  return flag(flags, description, fallback).argParser((text) => wholeNumber(min, max)(text.trim()));
}

async function serve(flags: Flags): Promise<void> {
  let gateway: Gateway | undefined;
  let store: Store | undefined;
  let stopping = false;
  const logger = loggerOf(flags);
  const { upstreams, apps: configured } = configOf(flags);
  const settings: Config["apps"] = configured ?? [{ name: DEFAULT_NAME }];
  const proxies = proxiesOf(process.env);
  const policies = watchPolicies(() => gateway?.telemetry);
  const scanner = sharedScanner();
  try {
    const policy = policies.watch(flags.policy);
    const apps = settings.map((app) => ({ ...app, policy: app.policy ? policies.watch(app.policy) : policy }));
    store = await openStore({
      redis: flags.redis,
      secret: process.env.FIREBREAK_SECRET,
      onError: (error) => logger.error({ event: "store_failure", detail: error.message }, "the store does not answer"),
    });
    const limits = limitsOf(flags);
    gateway = await startGateway({
      ...flags,
      upstream: upstreams,
      policy,
      apps,
      proxies,
      limits,
      logger,
      scanner,
      store,
    });
    Promise.all(apps.map((app) => warmUp(scanner, app.policy()))).catch((error: unknown) => {
      // A stop straight after the start cuts the warm-up short, and that is no failure.
      if (!stopping)
        logger.error({ event: "sentinel_failure", detail: messageOf(error) }, "the sentinel could not start");
    });
    gateway.telemetry.collectProcessMetrics();
    process.on("SIGHUP", () => policies.reload());
    const stopped = stopSignal();
    // Standard output is for JSON lines alone.
    console.error(banner(gateway, upstreams, apps));
    await stopped;
    stopping = true;
    await gateway.close();
  } finally {
    policies.close();
    await Promise.all([scanner.close(), store?.close()]);
  }
}

function configOf({ config, upstream }: Flags): Config {
  if (config) return loadConfig(config, process.env);
  return { upstreams: upstream ? [soleUpstream(parseUpstream(upstream))] : defaultUpstreams() };
}

function loggerOf({ logLevel }: Flags): Logger {
  return pino({
    level: logLevel,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  });
}

/** Loads both models, so that the first request does not wait for them. */
async function warmUp(scanner: EmbeddedScanner, { sentinel }: Policy): Promise<void> {
  if (sentinel.action !== "off") await scanner.ready(sentinel.settings.model);
}

function limitsOf(flags: Flags): Limits {
  return {
    maxBodyBytes: flags.maxBodyMb * MEGABYTE,
    maxDepth: flags.maxDepth,
    maxReplyBytes: flags.maxReplyMb * MEGABYTE,
    upstreamTimeoutMs: flags.upstreamTimeout * SECOND,
    keepAliveMs: flags.keepAlive * SECOND,
    shutdownMs: flags.shutdownTimeout * SECOND,
  };
}

/** Resolves on the first signal. Later ones are ignored, since npm passes on a Ctrl-C that the terminal also sent. */
function stopSignal(): Promise<unknown> {
  return new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
}
