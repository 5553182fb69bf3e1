import { inspect } from "./engine/inspection.js";
import { type Judgement, judge, judgementOf, PROTOCOLS } from "./engine/judge.js";
import { DEFAULT_LIMITS } from "./engine/limits.js";
import { InputError } from "./errors.js";
import { loadPolicy as compile } from "./policy/load.js";
import type { Policy as CompiledPolicy } from "./policy/policy.js";
import { unhurried } from "./policy/sentinel.js";
import { sharedScanner } from "./sentinel/cascade/index.js";
import { isFileAsText } from "./sentinel/documents/index.js";
import { scanContent, type Verdict } from "./sentinel/verdict.js";

export type { CallDecision, Judgement } from "./engine/judge.js";

/** A loaded policy. It never changes: load its file again to see an edit. */
export interface Policy {
  /** The bundled name, or the path as given. */
  readonly name: string;
  /** Of the content of all its files. */
  readonly hash: string;
  readonly mode: "enforce" | "monitor";
}

/** Callers hold only a handle, so that the compiled form is free to change. */
const COMPILED = new WeakMap<Policy, CompiledPolicy>();

/** Loads a bundled policy or a file. Throws a `FirebreakError` that lists every problem, one a line. */
export function loadPolicy(nameOrPath: string): Policy {
  const compiled = compile(nameOrPath);
  const policy = Object.freeze({ name: compiled.name, hash: compiled.hash, mode: compiled.mode });
  COMPILED.set(policy, compiled);
  return policy;
}

function compiledOf(policy: Policy): CompiledPolicy {
  const compiled = COMPILED.get(policy);
  if (!compiled) throw new InputError('policy: not a loaded policy. Give what loadPolicy("balanced") returns.');
  return compiled;
}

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

/**
 * Runs the gateway inside this process, with its store in memory. It reads no `FIREBREAK_*` or proxy variable. It is no
 * handler to mount in another server, since it writes to Node's own streams and its admin API needs a port of its own.
 */
export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const { upstream, host, port, adminHost, adminPort, log } = options;
  const policy = compiledOf(options.policy);
  // A program that only judges or scans should not wait for the server's modules.
  const [server, { auditLogger }] = await Promise.all([
    import("./server/server.js"),
    import("./record/telemetry/log-output.js"),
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

export interface JudgeOptions {
  readonly policy: Policy;
  readonly protocol: "chat" | "responses" | "messages";
  /** The body that the provider was sent, as an object or as JSON text. */
  readonly request: object | string;
  /** The whole body that it answered with. For a stream, give what the SDK has assembled. */
  readonly reply: object | string;
  /** What rules see as `request.app`. Default: `default`. */
  readonly app?: string;
}

/** Judges the tool calls of one reply, with no server. It rejects whenever it cannot decide. */
export async function judgeReply(options: JudgeOptions): Promise<Judgement> {
  const policy = compiledOf(options.policy);
  const adapter = PROTOCOLS.get(options.protocol);
  if (!adapter) throw new InputError('protocol: must be "chat", "responses" or "messages".');
  const { decided } = await judge({
    adapter,
    request: bytesOf(options, "request"),
    reply: bytesOf(options, "reply"),
    policy,
    app: options.app ?? "default",
    limits: DEFAULT_LIMITS,
    inspect: (labelled) => inspect(labelled, { scanner: sharedScanner() }),
  });
  return judgementOf(decided.flat());
}

function bytesOf(options: JudgeOptions, part: "request" | "reply"): Uint8Array {
  const body = options[part];
  if (!body) throw new InputError(`${part}: is missing. Give its body, as an object or as JSON text.`);
  return Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
}

export interface ScanOptions {
  /** Its `sentinel` settings apply, whatever its `action` and `mode`. */
  readonly policy: Policy;
  /** Default: `third_party`. In a user's own text only direct attacks, such as jailbreaks, count. */
  readonly author?: "third_party" | "user";
}

/** The sentinel's verdict on one text, read to its end. */
export async function scan(text: string, { policy, author }: ScanOptions): Promise<Verdict> {
  if (typeof text !== "string") throw new InputError("scan: the text must be a string. Use JSON.stringify for data.");
  if (isFileAsText(text))
    throw new InputError("scan: the text is a PDF or .docx. Use firebreak scan or POST /v1/scan.");
  const compiled = compiledOf(policy);
  return scanContent(text, { ...compiled, sentinel: unhurried(compiled.sentinel) }, sharedScanner(), { author });
}
