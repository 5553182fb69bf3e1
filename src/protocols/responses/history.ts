import { z } from "zod";
import { GatewayError } from "../../errors.js";
import type { Conversation } from "../conversation.js";
import type { JsonDocument } from "../json-document.js";
import { insertValue, JsonSource, setValue } from "../json-edits.js";
import { isObject, type JsonObject } from "../json-shape.js";
import type { Memory, Restored } from "../protocol.js";
import { apply } from "./apply.js";
import { noticeItem } from "./invented.js";
import { read } from "./read.js";
import { typeOf, wireObject } from "./shape.js";
import type { Past, ResponsesRaw } from "./types.js";
import { answerWithheld, storedResponse } from "./withheld.js";

/** Looks up what `previous_response_id`, `conversation` and item references stand for. */
export async function restore(body: JsonDocument, sent: Conversation, memory: Memory): Promise<Restored<ResponsesRaw>> {
  const request = wireObject(body.value, []);
  const input = inputItems(request.input);
  const previous = idOf(request.previous_response_id);
  const thread = idOf(request.conversation);
  const [chain, referenced] = await Promise.all([
    loadChain(previous ?? (thread && (await loadHead(thread, memory))), memory),
    loadReferenced(input, memory),
  ]);
  // A conversation is made, and can be added to, out of the gateway's sight.
  const past = { before: chain.items, referenced, complete: chain.complete && !!previous && !thread };
  const resolved = input.map((item) => referenced.get(referenceId(item) ?? "") ?? item);

  const conversation = chain.last || referenced.size > 0 ? (readWith(body, past) ?? sent) : sent;

  return {
    conversation: previous && !chain.reachedStart ? { ...conversation, lostHistory: true } : conversation,
    apply(edits) {
      const bytes = apply(body, edits);
      // The first round has settled what a conversation was owed.
      const settled = thread && edits.some(({ kind }) => kind === "append-round");
      return settled ? bytes : resume(bytes, chain, previous);
    },
    commit: request.store === false ? undefined : recorder(resolved, chain, thread, memory),
  };
}

/** Undefined when a remembered item cannot be read, which is no fault of this request. */
function readWith(body: JsonDocument, past: Past): Conversation | undefined {
  try {
    return read(body, past);
  } catch (error) {
    if (error instanceof GatewayError) return undefined;
    throw error;
  }
}

/** Makes a request go on from what the provider really holds, which has the withheld calls in it. */
function resume(bytes: Uint8Array, { last }: Chain, previous: string | undefined): Uint8Array {
  if (!last) return bytes;
  const moved = previous !== undefined && previous !== last.upstreamId;
  if (!moved && last.owed.length === 0) return bytes;

  const source = new JsonSource(new TextDecoder().decode(bytes));
  const { input } = JSON.parse(source.text);
  const answers = Array.isArray(input)
    ? last.owed.map((item) => insertValue(["input", 0], item))
    : [setValue(["input"], [...last.owed, ...inputItems(input)])];
  return Buffer.from(source.edit(moved ? [...answers, setValue(["previous_response_id"], last.upstreamId)] : answers));
}

/** The rounds of one request make one record. It is written after each, since the next may never come. */
function recorder(
  input: readonly unknown[],
  { earlier }: Chain,
  thread: string | undefined,
  memory: Memory,
): Restored<ResponsesRaw>["commit"] {
  const ids = new Set<string>();
  const items = [...input];
  let partial = thread !== undefined;

  return async (reply, withheld, notice) => {
    const { id, output, actions } = storedResponse(reply);
    if (id === undefined) return;
    // A call that never ran is no part of the history that rules see.
    const dropped = new Set(withheld.length > 0 ? actions : []);
    const kept = output.filter((item) => !dropped.has(item));
    // The user's next message may answer it.
    if (notice !== undefined) kept.push(noticeItem(notice, false).value);
    const owed = [...dropped].map((action, index) => answerWithheld(action, withheld[index] ?? ""));
    for (const item of kept) items.push(item);
    partial ||= reply.unseenInput === true;

    await Promise.all([
      saveResponse([...ids.add(id)], { upstreamId: id, earlier: [...earlier], items, partial, owed }, memory),
      saveItems(kept, memory),
      thread && saveHead(thread, id, memory),
    ]);
  };
}

function inputItems(input: unknown): readonly unknown[] {
  if (typeof input === "string") return [{ role: "user", content: input }];
  return Array.isArray(input) ? input : [];
}

function idOf(value: unknown): string | undefined {
  const id = isObject(value) ? value.id : value;
  return typeof id === "string" && id !== "" ? id : undefined;
}

const TTL_MS = 7 * 24 * 60 * 60 * 1000;
/** In characters of JSON. */
const MAX_RECORD = 4 * 2 ** 20;
const MAX_HISTORY = 16 * 2 ** 20;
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

type ResponseRecord = z.infer<typeof recordSchema>;

interface Chain {
  /** The record of the response that was asked for. */
  readonly last?: ResponseRecord;
  /** Oldest first. */
  readonly items: readonly unknown[];
  readonly reachedStart: boolean;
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
    reachedStart,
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
async function loadHead(conversation: string, memory: Memory): Promise<string | undefined> {
  return z.string().safeParse(await memory.get(`conversation:${conversation}`)).data;
}

function saveHead(conversation: string, id: string, memory: Memory): Promise<void> {
  return memory.set(`conversation:${conversation}`, id, TTL_MS);
}

const MAX_REFERENCES = 4096;
const AT_ONCE = 64;

function referenceId(item: unknown): string | undefined {
  const id = isObject(item) && typeOf(item, []) === "item_reference" ? item.id : undefined;
  return typeof id === "string" ? id : undefined;
}

/** The items that `input` refers to, by id. Those past the limits are left out, like unknown ones. */
async function loadReferenced(input: readonly unknown[], memory: Memory): Promise<Map<string, unknown>> {
  const uses = new Map<string, number>();
  for (const item of input) {
    const id = referenceId(item);
    if (id !== undefined) uses.set(id, (uses.get(id) ?? 0) + 1);
  }
  const ids = [...uses.keys()].slice(-MAX_REFERENCES);
  const found = new Map<string, unknown>();
  let size = 0;
  for (let start = 0; start < ids.length; start += AT_ONCE) {
    const batch = ids.slice(start, start + AT_ONCE);
    const items = await Promise.all(batch.map((id) => memory.get(`item:${id}`)));
    for (const [index, id] of batch.entries()) {
      const item = items[index];
      if (!isObject(item)) continue;
      // An item is read once for each reference to it.
      size += JSON.stringify(item).length * (uses.get(id) ?? 1);
      if (size > MAX_HISTORY) return found;
      found.set(id, item);
    }
  }
  return found;
}

async function saveItems(items: readonly JsonObject[], memory: Memory): Promise<void> {
  const kept = items.filter((item) => typeof item.id === "string" && JSON.stringify(item).length <= MAX_RECORD);
  await Promise.all(kept.map((item) => memory.set(`item:${item.id}`, item, TTL_MS)));
}
