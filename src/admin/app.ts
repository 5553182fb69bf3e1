import { Hono } from "hono";
import type { Registry } from "prom-client";

export interface AdminOptions {
  readonly registry: Registry;
  /** False once the gateway is stopping. */
  readonly ready: () => boolean;
}

/** Has a port of its own, so that an agent which reaches the traffic port does not reach this too. */
export function adminApp({ registry, ready }: AdminOptions): Hono {
  return new Hono()
    .get("/metrics", async (c) => c.body(await registry.metrics(), 200, { "content-type": registry.contentType }))
    .get("/healthz", (c) => c.json({ status: "ok" }))
    .get("/readyz", (c) => (ready() ? c.json({ status: "ready" }) : c.json({ status: "stopping" }, 503)));
}
