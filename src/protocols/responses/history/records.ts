import { z } from "zod";
import type { Memory } from "../../protocol.js";

export const TTL_MS = 7 * 24 * 60 * 60 * 1000;
/** In characters of JSON. */
export const MAX_RECORD = 4 * 2 ** 20;
export const MAX_HISTORY = 16 * 2 ** 20;
const MAX_RESPONSES = 2048;
/** How many ancestors a record names, and so how many one round trip brings. */
const LOOK_BACK = 32;

/** What one response added to its chain. */
const recordSchema = z.object({
  /** What to chain from upstream. After retry rounds it is not the id that a stream began with. */
  upstreamId: z.string(),
  /** Ids of ancestors, the parent first. */
  earlier: z.array(z.string()),
  /** The input as it arrived, then the output without withheld calls. */
  items: z.array(z.unknown()),
  /** The length of `items` as JSON. */
  size: z.number(),
  /** The model read more than `items`. */
  partial: z.boolean(),
  /** Outputs for the withheld calls, without which the provider refuses the next turn. */
  owed: z.array(z.unknown()),
});

export type ResponseRecord = z.infer<typeof recordSchema>;

export interface Chain {
  /** The record of the response that was asked for. */
  readonly last?: ResponseRecord;
  /** Oldest first. */
  readonly items: readonly unknown[];
  readonly complete: boolean;
  /** The `earlier` of the response that comes next. */
  readonly earlier: readonly string[];
}

/** The history that ends with a response, back to its start, its first gap or the limits. */
export async function loadChain(id: string | undefined, memory: Memory): Promise<Chain> {
  const records: ResponseRecord[] = [];
  const reachedStart = await walk(id === undefined ? [] : [id], records, memory);
  const [last] = records;
  return {
    last,
    items: records.toReversed().flatMap((record) => record.items),
    complete: reachedStart && !records.some((record) => record.partial),
    earlier: id === undefined ? [] : [id, ...(last?.earlier ?? [])].slice(0, LOOK_BACK),
  };
}

async function walk(first: readonly string[], records: ResponseRecord[], memory: Memory): Promise<boolean> {
  // A server that repeats its ids would make a loop.
  const seen = new Set<string>();
  let size = 0;
  for (let ids = first; ids.length > 0; ids = records.at(-1)?.earlier ?? []) {
    const values = await Promise.all(ids.map((id) => memory.get(`response:${id}`)));
    for (const [index, id] of ids.entries()) {
      const record = recordSchema.safeParse(values[index]).data;
      if (!record || seen.has(id)) return false;
      size += record.size;
      if (size > MAX_HISTORY || seen.add(id).size > MAX_RESPONSES) return false;
      records.push(record);
    }
  }
  return true;
}

/** An oversize record loses its items, and keeps its place in the chain and what it owes. */
export async function saveResponse(
  ids: readonly string[],
  record: Omit<ResponseRecord, "size">,
  memory: Memory,
): Promise<void> {
  const size = JSON.stringify(record.items).length;
  const value = size > MAX_RECORD ? { ...record, items: [], size: 0, partial: true } : { ...record, size };
  await Promise.all(ids.map((id) => memory.set(`response:${id}`, value, TTL_MS)));
}

/** The id of a conversation's latest response. */
export async function loadHead(conversation: string, memory: Memory): Promise<string | undefined> {
  return z.string().safeParse(await memory.get(`conversation:${conversation}`)).data;
}

export function saveHead(conversation: string, id: string, memory: Memory): Promise<void> {
  return memory.set(`conversation:${conversation}`, id, TTL_MS);
}
