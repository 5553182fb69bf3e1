import { type Client, withClient } from "./client.js";
import { cpuMs, type Server } from "./processes.js";
import { median } from "./statistics.js";

/** Sends one request, checks its reply, and resolves with its latency. */
export type Send = (client: Client) => Promise<number>;

export interface Measured {
  /** Requests for each second of the server's CPU, with its children. */
  readonly perSecond: number;
  readonly medianMs: number;
}

/** The latencies of requests sent one after another, at least one, for as long as `goOn` holds. */
export async function loop(client: Client, send: Send, goOn: () => boolean): Promise<number[]> {
  const latencies: number[] = [];
  do latencies.push(await send(client));
  while (goOn());
  return latencies;
}

export function forSeconds(seconds: number): () => boolean {
  const end = performance.now() + seconds * 1000;
  return () => performance.now() < end;
}

/** A closed loop: each connection sends its next request when it has read and checked a reply. */
export function measure(server: Server, send: Send, seconds: number, connections = 1): Promise<Measured> {
  return withClient(server, async (client) => {
    const before = cpuMs(server);
    const goOn = forSeconds(seconds);
    const latencies = (await Promise.all(Array.from({ length: connections }, () => loop(client, send, goOn)))).flat();
    return { perSecond: (latencies.length * 1000) / (cpuMs(server) - before), medianMs: median(latencies) };
  });
}
