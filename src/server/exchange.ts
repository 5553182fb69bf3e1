import assert from "node:assert";
import { hash } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import type { Exchange, HeaderMap } from "../engine/exchange.js";
import { GatewayError } from "../errors.js";
import type { Policy } from "../policy/policy.js";
import { isObject } from "../protocols/json-shape.js";
import type { DecisionReport, Protocol, Writer } from "../protocols/protocol.js";
import { identityOf } from "../record/identity.js";
import type { RequestTrace } from "../record/telemetry/request-trace.js";
import { ClientOutput } from "./client-output.js";
import type { Share } from "./overload.js";
import { KEY_HEADERS } from "./routing/credentials.js";
import { type Admission, chooseUpstream } from "./routing/router.js";
import { type Field, findSteering } from "./routing/steering.js";
import type { Upstream } from "./upstream.js";

/** What nginx logs for a client that left before its answer was whole. */
const CLIENT_LEFT = 499;

/** One client request and its answer. */
export class HttpExchange implements Exchange {
  readonly output: ClientOutput;
  abandoned = false;
  writer?: Writer;
  /** The upstream's id for its latest reply. The gateway's own errors carry it too. */
  upstreamRequestId?: string | string[];
  /** Its part of the gateway's capacity, once it is admitted. */
  share?: Share;
  /** The provider would act on this request, through an MCP server, so it is never sent twice. */
  hasEffects = false;
  transient = false;
  private admitted?: Admission;
  private policyInForce?: Policy;
  private knownCaller?: string;
  private waived = false;
  private readonly onAbandon: (() => void)[] = [];
  private statusIfCut = CLIENT_LEFT;

  constructor(
    readonly request: IncomingMessage,
    readonly response: ServerResponse,
    readonly protocol: Protocol,
    readonly trace: RequestTrace,
  ) {
    trace.label(request.headers);
    this.output = new ClientOutput(response);
    this.output.stamp("x-firebreak-request-id", trace.id);
    response.once("close", () => {
      this.abandoned = !response.writableFinished;
      if (this.abandoned) for (const listener of this.onAbandon) listener();
      trace.closed(response.writableFinished ? response.statusCode : this.statusIfCut);
    });
  }

  /** Calls `listener` when the client leaves, or at once if it has. */
  whenAbandoned(listener: () => void): void {
    if (this.abandoned) listener();
    else this.onAbandon.push(listener);
  }

  /** The same as a signal. It is costly to make, so only a long wait asks for one. */
  get signal(): AbortSignal {
    const controller = new AbortController();
    this.whenAbandoned(() => controller.abort());
    return controller.signal;
  }

  admit(admission: Admission): void {
    this.admitted = admission;
    this.trace.app = admission.app.name;
  }

  /** Takes from a request's body whom it is for, and whether it may be stored. */
  introduce(body: unknown): void {
    this.transient = isObject(body) && body.store === false;
    this.trace.identify(identityOf(body, this.request.headers));
  }

  get admission(): Admission {
    assert(this.admitted, "A request is served only once it is admitted.");
    return this.admitted;
  }

  get app(): string {
    return this.admission.app.name;
  }

  get caller(): string {
    this.knownCaller ??= this.findCaller();
    return this.knownCaller;
  }

  private findCaller(): string {
    // The gateway's own key says who calls, whatever becomes of the provider's, which may be a token that expires.
    const own = this.admission.shownKeys.map(({ header }) => header);
    const keys = (own.length > 0 ? own : KEY_HEADERS).map((name) => this.request.headers[name]);
    return hash("sha256", JSON.stringify([this.app, this.protocol.name, keys, this.query]), "base64url");
  }

  get url(): string {
    return this.request.url ?? "";
  }

  /** The app's policy, as it was when first asked for, so that a reload never splits a request between two. */
  policy(): Policy {
    this.policyInForce ??= this.admission.app.policy();
    return this.policyInForce;
  }

  get monitors(): boolean {
    return this.policy().mode === "monitor";
  }

  /**
   * Throws `cause`, if there is one. In monitor mode the request goes on, and the first cause is recorded, since that is
   * the one at which enforcing would stop.
   */
  waive(cause: unknown): void {
    if (cause === undefined) return;
    if (!this.monitors) throw cause;
    const error = cause instanceof GatewayError ? cause : this.internalError(cause);
    if (!this.waived) this.trace.wouldRefuse(error);
    this.waived = true;
  }

  upstreamFor(model?: string): Upstream {
    return chooseUpstream(this.admission, model);
  }

  get modelsAreMapped(): boolean {
    return this.admission.upstreams.some(({ settings }) => settings.models);
  }

  /**
   * Throws if the query or one of the body's fields could lead beyond the operator's mapping. Monitor mode throws only
   * if one does, and else gives the refusal, for `waive`.
   */
  checkSteering(body: readonly Field[], query = this.query): GatewayError | undefined {
    const found = findSteering(body, query, this.modelsAreMapped);
    if (found && !(found.harmless && this.monitors)) throw found.refusal;
    return found?.refusal;
  }

  switchProtocols(headers: HeaderMap): Duplex {
    // Such an answer has no end but the connection's.
    this.statusIfCut = 101;
    return this.output.switchProtocols(headers);
  }

  /** With its `?`, or empty. */
  get query(): string {
    const { url } = this;
    const start = url.indexOf("?");
    return start < 0 ? "" : url.slice(start);
  }

  announce(action: "block" | "retry", { rule, id }: DecisionReport): void {
    this.output.stamp("x-firebreak-decision", `${action}; rule=${rule}; id=${id}`);
  }

  fail(cause: unknown, report?: DecisionReport): void {
    if (this.abandoned) return;
    const error = cause instanceof GatewayError ? cause : this.internalError(cause);
    this.trace.failed(error);
    this.statusIfCut = error.status;
    if (!this.output.started) this.sendError(error);
    else if (this.writer) this.writer.fail(error, report);
    else this.output.abort();
  }

  private internalError(cause: unknown): GatewayError {
    this.trace.crashed("request", cause);
    return new GatewayError("internal_error", `Firebreak failed on this request. Its log has ${this.trace.id}.`);
  }

  private sendError(error: GatewayError): void {
    this.output.setHead(error.status, {
      "content-type": "application/json",
      ...(error.status === 401 && { "www-authenticate": "Bearer" }),
      ...(error.status === 503 && { "retry-after": "1" }),
      ...(this.upstreamRequestId && { "x-request-id": this.upstreamRequestId }),
    });
    this.output.end(JSON.stringify(this.protocol.errorBody(error)));
  }
}
