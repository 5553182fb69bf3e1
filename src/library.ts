import { Readable } from "node:stream";
import { label } from "./analysis/label.js";
import { type Decided, decideCalls, inspect } from "./engine/inspection.js";
import { DEFAULT_LIMITS } from "./engine/limits.js";
import { withTextCalls } from "./engine/text-calls.js";
import { GatewayError, InputError } from "./errors.js";
import { withholds } from "./gate/decision.js";
import { explain } from "./gate/notice.js";
import { loadPolicy as compile } from "./policy/load.js";
import type { Policy as CompiledPolicy } from "./policy/policy.js";
import { unhurried } from "./policy/sentinel.js";
import { chat } from "./protocols/chat/index.js";
import type { Conversation } from "./protocols/conversation.js";
import { checkConversation, REQUEST_LISTS } from "./protocols/json-limits.js";
import { parseJsonDocument } from "./protocols/json-parse.js";
import { messages } from "./protocols/messages/index.js";
import type { Protocol, Reply } from "./protocols/protocol.js";
import { responses } from "./protocols/responses/index.js";
import { sharedScanner } from "./sentinel/cascade/index.js";
import { isFileAsText } from "./sentinel/documents/index.js";
import { scanContent, type Verdict } from "./sentinel/verdict.js";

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

/** Runs the gateway inside this process, with its store in memory. */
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

export interface CallDecision {
  /** The provider's id of the call. */
  readonly id?: string;
  readonly tool: string;
  /** What the policy says, in monitor mode too. */
  readonly action: "allow" | "flag" | "approve" | "block";
  readonly rule?: string;
  /** One line for the operator, unless the action is `allow`. */
  readonly explanation?: string;
}

export interface Judgement {
  /** False if any call is blocked or needs approval. Then run none of them. */
  readonly allowed: boolean;
  /** In the reply's order. */
  readonly calls: readonly CallDecision[];
}

const PROTOCOLS = new Map<string, Protocol>(Object.entries({ chat, responses, messages }));

/** Judges the tool calls of one reply, with no server. It rejects whenever it cannot decide. */
export async function judgeReply(options: JudgeOptions): Promise<Judgement> {
  const policy = compiledOf(options.policy);
  const adapter = PROTOCOLS.get(options.protocol);
  if (!adapter) throw new InputError('protocol: must be "chat", "responses" or "messages".');
  const request = parseJsonDocument(bytesOf(options, "request"), DEFAULT_LIMITS.maxDepth, { lists: REQUEST_LISTS });
  const sent = { conversation: checkConversation(adapter.read(request)), apply: () => request.bytes };
  const { protocol, restored } = await withTextCalls(request, { protocol: adapter, restored: sent }, policy);
  const { conversation } = restored;
  const reply = await readReply(protocol, bytesOf(options, "reply"), conversation);

  const inspection = await inspect(label(conversation, policy), { scanner: sharedScanner() });
  if (inspection.refused) {
    throw new GatewayError("prompt_injection_detected", "The request holds a prompt injection. Discard its reply.");
  }
  // A hosted tool's output is no passage, but the model has read it.
  const context = reply.unseenInput ? { ...inspection.context, untrusted: true } : inspection.context;
  const setting = { app: options.app ?? "default", alerts: inspection.alerts };
  const decided = (await Promise.all(reply.choices.map(({ calls }) => decideCalls(calls, context, setting)))).flat();
  return { allowed: !decided.some(({ decision }) => withholds(decision)), calls: decided.map(describe) };
}

function bytesOf(options: JudgeOptions, part: "request" | "reply"): Uint8Array {
  const body = options[part];
  if (!body) throw new InputError(`${part}: is missing. Give its body, as an object or as JSON text.`);
  return Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
}

async function readReply(protocol: Protocol, body: Uint8Array, conversation: Conversation): Promise<Reply> {
  const limits = { maxBytes: DEFAULT_LIMITS.maxReplyBytes };
  for await (const event of protocol.decode(Readable.from([body]), { ...conversation, stream: false }, limits)) {
    if (event.kind === "reply") return event.reply;
  }
  throw new GatewayError("upstream_invalid_reply", "The reply is the provider's error, and has no calls to judge.");
}

function describe({ call: { id, name }, decision }: Decided): CallDecision {
  const { action, rule } = decision;
  const explanation = decision.action === "allow" ? undefined : explain(decision);
  return { id, tool: name, action, rule, explanation };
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
