import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { Gauge, type Registry } from "prom-client";
import type { Limits } from "../engine/limits.js";
import { GatewayError } from "../errors.js";

/** One request's part of the gateway's capacity. */
export interface Share {
  /** Throws if this many more bytes would not fit now. Reserves nothing, since a length costs nothing to declare. */
  expect(bytes: number): void;
  /** Counts bytes that have arrived, or throws. */
  hold(bytes: number): void;
  /** The work on the request has ended. The share returns once its answer has left too. */
  finish(): void;
}

/**
 * Bounds what all requests hold together. A request that does not fit is refused whole, so no check is ever skipped.
 * All apps share it. Replies do not count: `--max-reply-mb` bounds each, and nothing bounds their sum.
 */
export class Capacity {
  #requests = 0;
  #bytes = 0;

  constructor(private readonly limits: Pick<Limits, "maxRequests" | "maxHeldBytes">) {}

  take(response: ServerResponse): Share {
    const { maxRequests, maxHeldBytes } = this.limits;
    if (this.#requests >= maxRequests) throw overloaded("requests", "--max-requests");
    this.#requests++;
    let own = 0;
    // Either can outlast the other: a scan goes on after its client left, and an answer waits for its reader.
    let holders = 2;
    const finish = (): void => {
      if (--holders > 0) return;
      this.#requests--;
      this.#bytes -= own;
    };
    response.once("close", finish);

    const expect = (bytes: number): void => {
      // A body that is alone is taken, or a 503 would promise a retry that can never pass.
      if (this.#bytes > own && this.#bytes + bytes > maxHeldBytes) throw overloaded("request bodies", "--max-held-mb");
    };
    const hold = (bytes: number): void => {
      expect(bytes);
      own += bytes;
      this.#bytes += bytes;
    };
    return { expect, hold, finish };
  }

  /** Waits until no request is left, or for `ms`. Some go on after their answer, with a review in monitor mode. */
  async idle(ms: number): Promise<void> {
    const end = performance.now() + ms;
    while (this.#requests > 0 && performance.now() < end) await sleep(20);
  }

  showIn(registry: Registry): void {
    const gauge = (name: string, help: string, read: () => number): Gauge =>
      new Gauge({
        name: `firebreak_${name}`,
        help,
        registers: [registry],
        collect() {
          this.set(read());
        },
      });
    gauge("requests_in_flight", "Requests that count against --max-requests.", () => this.#requests);
    gauge("held_body_bytes", "Bytes that count against --max-held-mb.", () => this.#bytes);
  }
}

function overloaded(what: string, flag: string): GatewayError {
  return new GatewayError("overloaded", `Firebreak holds all the ${what} that ${flag} allows. Try again shortly.`);
}
