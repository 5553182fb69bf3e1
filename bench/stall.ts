import { type Cell, table } from "../src/lab/table.js";
import { type Client, withClient } from "./client.js";
import { orders } from "./corpus.js";
import { forSeconds, loop, type Send } from "./load.js";
import type { Server } from "./processes.js";
import { median, quantile } from "./statistics.js";
import { TARGET_HEADS, verdict } from "./targets.js";
import { prose, request } from "./traffic.js";

const LARGE_BYTES = 10_000_000;
/** A stall is one long wait, which a median would hide. */
const LONGEST_WAIT_MS = 250;
const RESULTS = { prose, JSON: orders };

function latencyCells(latencies: readonly number[]): Cell[] {
  return [median(latencies), quantile(latencies, 0.99), Math.max(...latencies)].map((ms) => ms.toFixed(1));
}

async function rowBeside(client: Client, small: Send, kind: string, body: Buffer): Promise<Cell[]> {
  console.error(`10 MB of ${kind}`);
  let handling = true;
  const large = client.complete(body).finally(() => {
    handling = false;
  });
  const [largeMs, latencies] = await Promise.all([large, loop(client, small, () => handling)]);
  return [
    `beside 10 MB of ${kind}, which took ${(largeMs / 1000).toFixed(1)} s`,
    ...latencyCells(latencies),
    ...verdict(`longest under ${LONGEST_WAIT_MS}`, Math.max(...latencies) < LONGEST_WAIT_MS),
  ];
}

/** The latency of `small` requests alone, and while the gateway handles one large result. */
export function stallTable(firebreak: Server, small: Send, seconds: number): Promise<string> {
  return withClient(firebreak, async (client) => {
    const rows: Cell[][] = [
      ["4 KB requests, one at a time", "median ms", "99% ms", "longest ms", ...TARGET_HEADS],
      ["alone", ...latencyCells(await loop(client, small, forSeconds(seconds)))],
    ];
    for (const [kind, make] of Object.entries(RESULTS)) {
      rows.push(await rowBeside(client, small, kind, request([make(LARGE_BYTES)])));
    }
    return table(rows);
  });
}
