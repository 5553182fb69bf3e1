import { type Dispatcher, Pool } from "undici";
import { ALLOWED_REPLY, BLOCKED_KEY } from "./traffic.js";

export interface Load {
  readonly origin: string;
  readonly nextBody: () => Buffer;
  readonly connections: number;
  readonly seconds: number;
}

export interface Measured {
  readonly perSecond: number;
  readonly medianMs: number;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

function post(pool: Pool, body: Buffer, authorization: string): Promise<Dispatcher.ResponseData> {
  const headers = { "content-type": "application/json", authorization };
  return pool.request({ path: "/v1/chat/completions", method: "POST", headers, body, headersTimeout: 60_000 });
}

/** A figure from a gateway that judges nothing would mean nothing. */
export async function checkGateIsOn(origin: string, body: Buffer): Promise<void> {
  const pool = new Pool(origin);
  const reply = await post(pool, body, BLOCKED_KEY);
  const text = await reply.body.text();
  await pool.close();
  if (!reply.headers["x-firebreak-decision"]?.includes("block")) throw new Error(`No block on a bad send: ${text}`);
}

/** A closed loop: each connection sends its next request when it has read and checked a reply. */
export async function measure({ origin, nextBody, connections, seconds }: Load): Promise<Measured> {
  const pool = new Pool(origin, { connections });
  const latencies: number[] = [];
  const start = performance.now();
  const loop = async (): Promise<void> => {
    do {
      const body = nextBody();
      const sent = performance.now();
      const reply = await post(pool, body, "Bearer bench");
      const text = await reply.body.text();
      latencies.push(performance.now() - sent);
      if (reply.statusCode !== 200 || text !== ALLOWED_REPLY) throw new Error(`Wrong reply from ${origin}: ${text}`);
    } while (performance.now() - start < seconds * 1000);
  };
  await Promise.all(Array.from({ length: connections }, loop));
  const elapsed = (performance.now() - start) / 1000;
  await pool.close();
  return { perSecond: latencies.length / elapsed, medianMs: median(latencies) };
}
