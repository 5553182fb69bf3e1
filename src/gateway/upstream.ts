import { randomUUID } from "node:crypto";
import type { Readable } from "node:stream";
import type { Dispatcher } from "undici";
import { GatewayError } from "../errors.js";
import { wildcard } from "../policy/wildcard.js";
import { connectTo, type Proxies } from "./connection.js";
import { chunksOf, decompress } from "./encoding.js";
import type { Exchange } from "./exchange.js";
import { type HeaderMap, headersToClient, headersToUpstream } from "./headers.js";
import type { Limits } from "./limits.js";
import { setCredentials, withoutKeys } from "./routing/credentials.js";
import type { UpstreamSettings } from "./routing/settings.js";

export interface UpstreamRequest {
  /** Below the base URL, as the allow-list matched it. */
  readonly path: string;
  readonly body?: Uint8Array;
  /** The body was read as a form. Any other was read as JSON. */
  readonly multipart?: boolean;
}

export interface UpstreamReply {
  readonly status: number;
  /** Fit to relay. */
  readonly headers: HeaderMap;
  /** Decompressed. It must be iterated; leaving the loop early releases the connection. */
  readonly body: AsyncIterable<Uint8Array>;
}

const TIMEOUTS = new Set(["UND_ERR_HEADERS_TIMEOUT", "UND_ERR_BODY_TIMEOUT"]);
const DRAIN_MS = 250;

export class Upstream {
  readonly name: string;
  private readonly dispatcher: Dispatcher;
  private readonly basePath: string;
  private readonly matches?: (model: string) => boolean;
  /** How this gateway knows a request that it sent itself (RFC 9110, 7.6.3). */
  private readonly via = `1.1 firebreak-${randomUUID().slice(0, 8)}`;

  constructor(
    readonly settings: UpstreamSettings,
    private readonly limits: Limits,
    proxies?: Proxies,
  ) {
    const { name, url, models } = settings;
    this.name = name;
    this.dispatcher = connectTo(settings, proxies);
    this.basePath = url.pathname.endsWith("/") ? url.pathname.slice(0, -1) : url.pathname;
    this.matches = models && wildcard(models);
  }

  serves(model: string): boolean {
    // LiteLLM reads "a,b" as two models, and a pattern for the first must not let the second in.
    return !this.matches || (!model.includes(",") && this.matches(model));
  }

  async send(exchange: Exchange, request: UpstreamRequest): Promise<UpstreamReply> {
    const { statusCode: status, headers, body } = await this.dispatch(exchange, request);
    exchange.upstreamRequestId = headers["x-request-id"];
    exchange.trace.upstreamAnswered(status);
    const redirects = status >= 300 && status < 400 && status !== 304;
    const decoded = redirects ? undefined : decompress(body, headers);
    if (decoded) return { status, headers: headersToClient(headers), body: this.read(body, decoded) };
    release(body);
    throw new GatewayError(
      "upstream_invalid_reply",
      redirects
        ? `The upstream answered with a redirect (${status}), which would lead around the gateway. Set --upstream to the final address.`
        : "The upstream answered in a content-encoding that Firebreak did not ask for and cannot read.",
    );
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }

  private async dispatch(
    exchange: Exchange,
    { path, body, multipart }: UpstreamRequest,
  ): Promise<Dispatcher.ResponseData> {
    const headers = this.headersFor(exchange);
    // curl labels JSON as a form, and an upstream that believed it would find fields that were never checked.
    if (!multipart && /form/i.test(String(headers["content-type"]))) headers["content-type"] = "application/json";
    try {
      return await this.dispatcher.request({
        origin: this.settings.url.origin,
        method: exchange.request.method ?? "GET",
        path: this.target(exchange, path),
        headers,
        body,
        signal: exchange.signal,
        headersTimeout: this.limits.upstreamTimeoutMs,
        bodyTimeout: this.limits.upstreamTimeoutMs,
      });
    } catch (error) {
      throw this.explain(error, "upstream_unreachable", "Firebreak got no answer from its upstream");
    }
  }

  private target({ admission: { address, app }, query }: Exchange, path: string): string {
    const { kind, key } = this.settings;
    const base = kind === "azure" ? (address.azureBase ?? "/openai/v1") : "";
    return this.basePath + base + path + (key.kind === "passed" && !app.keys ? query : withoutKeys(query));
  }

  private headersFor({ request, admission }: Exchange): HeaderMap {
    const { via } = request.headers;
    if (via?.includes(this.via)) {
      throw new GatewayError(
        "upstream_is_gateway",
        "This gateway's upstream leads back to the gateway itself. Set --upstream to the provider's base URL.",
      );
    }
    const headers = headersToUpstream(request.headers);
    setCredentials(headers, admission.shownKeys, this.settings);
    Object.assign(headers, this.settings.headers);
    headers.via = via ? `${via}, ${this.via}` : this.via;
    // A compressor holds a stream's events back, and every reply would have to be decompressed to be read.
    headers["accept-encoding"] = "identity";
    return headers;
  }

  private async *read(body: Readable, decoded: Readable): AsyncIterable<Uint8Array> {
    const maxBytes = decoded === body ? Number.POSITIVE_INFINITY : this.limits.maxReplyBytes;
    let size = 0;
    try {
      for await (const chunk of chunksOf(decoded)) {
        size += chunk.length;
        if (size > maxBytes) {
          const message = `The upstream's reply decompresses to over ${maxBytes} bytes. Raise --max-reply-mb.`;
          throw new GatewayError("upstream_reply_too_large", message);
        }
        yield chunk;
      }
    } catch (error) {
      throw this.explain(error, "upstream_truncated", "The upstream's reply broke off");
    } finally {
      if (decoded !== body) {
        body.unpipe();
        decoded.destroy();
      }
      release(body);
    }
  }

  /** Gives the system's code but not its message, which names internal addresses. */
  private explain(cause: unknown, code: "upstream_unreachable" | "upstream_truncated", what: string): GatewayError {
    if (cause instanceof GatewayError) return cause;
    const reason = String((cause as NodeJS.ErrnoException).code ?? "no reason given");
    if (!TIMEOUTS.has(reason)) return new GatewayError(code, `${what} (${reason}).`, { cause });
    const seconds = this.limits.upstreamTimeoutMs / 1000;
    const message = `The upstream was silent for ${seconds} s. If it needs longer, raise --upstream-timeout.`;
    return new GatewayError("upstream_timeout", message, { cause });
  }
}

/** A body that is about to end gets a moment to do so, which keeps its connection for the next request. */
function release(body: Readable): void {
  if (body.destroyed || body.readableEnded) return;
  const timer = setTimeout(() => body.destroy(), DRAIN_MS);
  const settled = (): void => clearTimeout(timer);
  body.on("error", settled).once("close", settled).resume();
}
