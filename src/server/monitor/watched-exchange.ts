import type { ClientAnswer, Exchange, Services, UpstreamReply, UpstreamRequest } from "../../engine/exchange.js";
import { forward, type Received } from "../../engine/pipeline.js";
import type { HttpExchange } from "../exchange.js";
import type { Upstream } from "../upstream.js";

/** The pipeline may read an error of this size and then ask again, so the client must not have it yet. */
const HELD_ERROR_BYTES = 128 * 1024;

/**
 * What the pipeline gets in monitor mode. It reads and decides as ever, but what it writes is dropped: the client gets
 * the upstream's own bytes, whether the pipeline can read them or not.
 */
export class WatchedExchange implements Exchange {
  readonly protocol: Exchange["protocol"];
  readonly trace: Exchange["trace"];
  readonly url: string;
  readonly app: string;
  readonly output: ClientAnswer = {
    started: false,
    setHead() {},
    stamp() {},
    onSilence() {},
    async write() {},
    end: () => this.#release(),
  };
  #streams = false;
  #sent = false;
  #reply?: Tap;
  #released?: Promise<void>;

  constructor(private readonly real: HttpExchange) {
    this.protocol = real.protocol;
    this.trace = real.trace;
    this.url = real.url;
    this.app = real.app;
  }

  get transient(): boolean {
    return this.real.transient;
  }

  get caller(): string {
    return this.real.caller;
  }

  get abandoned(): boolean {
    return this.real.abandoned;
  }

  get signal(): AbortSignal {
    return this.real.signal;
  }

  /** `sendUnread` takes over if the pipeline fails before it has sent the request. */
  async watch(received: Received, services: Services, sendUnread: () => Promise<void>): Promise<void> {
    this.#streams = received.request.stream;
    await forward(this, received, services).catch((error: unknown) => this.fail(error));
    await (this.#sent ? this.#released : sendUnread());
  }

  upstreamFor(model?: string): ReturnType<Exchange["upstreamFor"]> {
    const upstream = this.real.upstreamFor(model);
    return {
      name: upstream.name,
      placeOf: () => upstream.placeOf(this.real),
      send: (_, request) => (request.purpose ? upstream.send(this.real, request) : this.#send(upstream, request)),
    };
  }

  announce(): void {}

  fail(cause: unknown): void {
    if (this.abandoned) return;
    const upstreamFailed = this.#sent && (!this.#reply || this.#reply.broken);
    if (upstreamFailed) this.real.fail(cause);
    else {
      this.real.waive(cause);
      this.#release();
    }
  }

  async #send(upstream: Upstream, request: UpstreamRequest): Promise<UpstreamReply> {
    this.#sent = true;
    this.#reply = undefined;
    const { status, headers, body } = await upstream.send(this.real, request);
    this.real.output.setHead(status, { ...headers });
    this.#reply = new Tap(body, this.real.output);
    const heldOfAnswer = this.#streams ? 0 : Number.POSITIVE_INFINITY;
    return { status, headers, body: this.#reply.read(status >= 300 ? HELD_ERROR_BYTES : heldOfAnswer) };
  }

  #release(): void {
    this.#released ??= this.#reply?.finish().catch((error: unknown) => this.real.fail(error));
  }
}

/** Takes a reply to the client, one step behind its reader. So a client that has the whole reply finds it on record. */
class Tap {
  /** The upstream's body failed, and not its reader. */
  broken = false;
  readonly #chunks: AsyncIterator<Uint8Array>;
  readonly #held: Uint8Array[] = [];
  #ended = false;

  constructor(
    body: AsyncIterable<Uint8Array>,
    private readonly output: ClientAnswer,
  ) {
    this.#chunks = body[Symbol.asyncIterator]();
  }

  /** Nothing leaves until more than `heldBytes` are read. A reply that is held whole leaves with its length. */
  async *read(heldBytes: number): AsyncIterable<Uint8Array> {
    let size = 0;
    for (let chunk = await this.#pull(); chunk; chunk = await this.#pull()) {
      yield chunk;
      size += chunk.length;
      if (size > heldBytes) await this.#flush();
    }
  }

  /** Sends whatever the reader has left. */
  async finish(): Promise<void> {
    while (!this.#ended) {
      await this.#flush();
      await this.#pull();
    }
    this.output.end(Buffer.concat(this.#held.splice(0)));
  }

  async #pull(): Promise<Uint8Array | undefined> {
    try {
      const read = await this.#chunks.next();
      if (read.done) this.#ended = true;
      else this.#held.push(read.value);
      return read.value;
    } catch (error) {
      this.broken = true;
      throw error;
    }
  }

  async #flush(): Promise<void> {
    for (const chunk of this.#held.splice(0)) await this.output.write(chunk);
  }
}
