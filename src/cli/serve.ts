import { Command, InvalidArgumentError, Option } from "commander";
import type { LevelWithSilent } from "pino";
import { DEFAULT_LIMITS, type Limits, MEGABYTE } from "../engine/limits.js";
import { DEFAULT_DECISION_SETTINGS } from "../record/decisions/settings.js";
import { EXCERPT_LEVELS, type ExcerptLevel } from "../record/decisions/types.js";
import { LOOPBACK } from "../server/addresses.js";
import { timeIn, wholeNumber } from "./values.js";

const SECOND = 1000;
const PORTS = [0, 65_535] as const;
/** A body becomes one string, and V8's strings end at 512 MB. */
const MEGABYTES = [1, 500] as const;
const SIZES = [1, 1_048_576] as const;
const DAY = 86_400;
const HOUR = 3_600_000;
const MAX_DAYS = 365;

export interface Flags {
  readonly upstream?: string;
  readonly config?: string;
  readonly redis?: string;
  readonly store?: "disk" | "memory";
  readonly dataDir?: string;
  readonly maxStoreMb?: number;
  readonly maxHistoryMb?: number;
  readonly admins?: string;
  readonly policy: string;
  readonly host: string;
  readonly port: number;
  readonly adminHost: string;
  readonly adminPort: number;
  readonly maxBodyMb: number;
  readonly maxRequests: number;
  readonly maxHeldMb: number;
  readonly cacheMb: number;
  readonly clientTimeout: number;
  readonly maxDepth: number;
  readonly maxReplyMb: number;
  readonly upstreamTimeout: number;
  readonly keepAlive: number;
  readonly shutdownTimeout: number;
  readonly drainDelay: number;
  readonly workers: number;
  readonly record?: string;
  readonly keepDecisions: number;
  readonly excerpts: ExcerptLevel;
  readonly keepExcerpts: number;
  readonly approvalWebhook?: string;
  readonly logLevel: LevelWithSilent;
}

export function serveCommand(): Command {
  const command = new Command("serve")
    .description("run the gateway")
    .action(async (flags) => (await import("./serve-action.js")).serve(flags));
  for (const option of serveOptions()) command.addOption(option);
  return command;
}

export function serveOptions(): Option[] {
  const { maxBodyBytes, maxDepth, maxReplyBytes, upstreamTimeoutMs, keepAliveMs, shutdownMs } = DEFAULT_LIMITS;
  const { maxRequests, maxHeldBytes, cacheBytes, clientTimeoutMs } = DEFAULT_LIMITS;
  const { keepMs, excerpts, excerptKeepMs } = DEFAULT_DECISION_SETTINGS;
  return [
    // Never from OPENAI_BASE_URL: in a shell that is set up for the app, that is the gateway itself.
    flag("--upstream <url>", "the provider's base URL (default: OpenAI's, and Anthropic's for /v1/messages)"),
    flag("--config <file>", "a YAML file with several upstreams and apps").conflicts("upstream"),
    flag("--data-dir <folder>", "where records are kept on disk (default: the user's state folder)"),
    flag("--store <kind>", "memory keeps nothing over a restart (default: disk)").choices(["disk", "memory"]),
    flag("--redis <url>", "where replicas share their records, in place of the disk; needs FIREBREAK_SECRET"),
    whole("--max-store-mb <mb>", "the most that records take (default: 1024 on disk, 256 in memory)", undefined, SIZES),
    whole(
      "--max-history-mb <mb>",
      "the part for Responses history (default: half, and 512 in Redis)",
      undefined,
      SIZES,
    ),
    whole("--workers <count>", "processes that serve traffic", 1, [1, 256]),
    flag("--policy <name-or-file>", "a bundled policy's name, or a YAML file", "balanced"),
    flag("--host <address>", "where traffic is served", LOOPBACK),
    whole("--port <port>", "the traffic port; 0 takes any free one", 8787, PORTS),
    flag("--admin-host <address>", "where the console, metrics and probes are served", LOOPBACK),
    whole("--admin-port <port>", "the admin port; 0 takes any free one", 9464, PORTS),
    flag("--admins <file>", "a YAML file with named admin tokens, their roles, and a proxy for single sign-on"),
    whole("--max-body-mb <mb>", "the largest request body", maxBodyBytes / MEGABYTE, MEGABYTES),
    whole("--max-requests <count>", "requests in flight, past which the answer is 503", maxRequests, [1, 1_000_000]),
    whole("--max-held-mb <mb>", "the same, for their bodies together", maxHeldBytes / MEGABYTE, [1, 65_536]),
    whole(
      "--cache-mb <mb>",
      "how much of recent conversations is kept, so that only what is new is read",
      cacheBytes / MEGABYTE,
      [0, 65_536],
    ),
    whole("--client-timeout <seconds>", "how long an upload or a reader may stall", clientTimeoutMs / SECOND, [1, DAY]),
    whole("--max-depth <levels>", "the deepest nesting of a request's JSON", maxDepth, [8, 1000]),
    whole("--max-reply-mb <mb>", "the most that is held of one reply", maxReplyBytes / MEGABYTE, MEGABYTES),
    whole("--upstream-timeout <seconds>", "how long the upstream may be silent", upstreamTimeoutMs / SECOND, [1, DAY]),
    whole("--keep-alive <seconds>", "silence before a stream gets a sign of life; 0: none", keepAliveMs / SECOND, [
      0,
      DAY,
    ]),
    whole("--shutdown-timeout <seconds>", "how long requests may go on after a stop", shutdownMs / SECOND, [0, DAY]),
    whole("--drain-delay <seconds>", "how long traffic is still accepted after a stop", 0, [0, DAY]),
    flag("--record <file>", "append each conversation, with its content, to this file as a trace to replay"),
    period("--keep-decisions <time>", "how long the console shows a decision, like 12h or 7d", keepMs),
    flag("--excerpts <kind>", "what text is kept with a decision", excerpts).choices(EXCERPT_LEVELS),
    period("--keep-excerpts <time>", "how long that text is kept", excerptKeepMs),
    flag("--approval-webhook <url>", "told of each held call; needs FIREBREAK_WEBHOOK_SECRET"),
    flag("--log-level <level>", "warn leaves out allowed calls", "info").choices(["info", "warn", "error", "silent"]),
  ];
}

function flag(flags: string, description: string, fallback?: string | number): Option {
  const option = new Option(flags, description).default(fallback);
  return option.env(`FIREBREAK_${option.name().toUpperCase().replaceAll("-", "_")}`).argParser((text) => {
    // An empty host would listen on every interface.
    if (text.trim() === "") throw new InvalidArgumentError("Give a value, or leave it unset for the default.");
    return text.trim();
  });
}

function whole(
  flags: string,
  description: string,
  fallback: number | undefined,
  [min, max]: readonly [number, number],
): Option {
  return flag(flags, description, fallback).argParser((text) => wholeNumber(min, max)(text.trim()));
}

/** A flag for a time, which it gives in milliseconds. */
function period(flags: string, description: string, fallbackMs: number): Option {
  return flag(flags, description)
    .default(fallbackMs, `${fallbackMs / HOUR}h`)
    .argParser((text) => {
      const inHours = text.trim().replace(/^(\d+) ?d$/i, (_, days) => `${days * 24}h`);
      const ms = Math.ceil(timeIn("s")(inHours) * SECOND);
      if (ms <= MAX_DAYS * DAY * SECOND) return ms;
      throw new InvalidArgumentError(`Give a time of up to ${MAX_DAYS}d.`);
    });
}

export function limitsOf(flags: Flags): Limits {
  return {
    maxBodyBytes: flags.maxBodyMb * MEGABYTE,
    maxRequests: flags.maxRequests,
    maxHeldBytes: flags.maxHeldMb * MEGABYTE,
    cacheBytes: flags.cacheMb * MEGABYTE,
    clientTimeoutMs: flags.clientTimeout * SECOND,
    maxDepth: flags.maxDepth,
    maxReplyBytes: flags.maxReplyMb * MEGABYTE,
    upstreamTimeoutMs: flags.upstreamTimeout * SECOND,
    keepAliveMs: flags.keepAlive * SECOND,
    shutdownMs: flags.shutdownTimeout * SECOND,
  };
}
