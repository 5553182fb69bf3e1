import { once } from "node:events";
import { extname } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { detached, TextCache } from "../text/cache.js";
import type { MessageRecord, RecordOptions } from "./record.js";
import { analyse } from "./record.js";

/** About 20 ms of work. A longer text is analysed on another thread, and shorter ones let other requests in between. */
const SLICE = 256 * 1024;
const CACHE = new TextCache<MessageRecord>(64 * 1024 * 1024);
const THREAD = new URL(`./record-thread${extname(import.meta.url)}`, import.meta.url);
const THREAD_IDLE_MS = 5000;

function keep(text: string, options: RecordOptions, record: MessageRecord): MessageRecord {
  const { fields, index } = record;
  const fieldBytes = fields ? 24 * fields.starts.length + 300 * fields.names.length : 0;
  const decodedBytes = record.text === text ? 0 : 2 * record.text.length;
  return CACHE.set(
    text,
    options,
    record,
    18 * index.hashes.length + fieldBytes + decodedBytes + 200 * record.secrets.length,
  );
}

/** A text's record, from the cache or made now. Use one `options` object for each policy: the cache tells them apart by identity. */
export function recordOf(text: string, options: RecordOptions): MessageRecord {
  const known = CACHE.get(text, options);
  if (known) return known;
  const own = detached(text);
  return keep(own, options, analyse(own, options));
}

/** The records of many texts, without holding up other requests. */
export async function recordsOf(texts: readonly (readonly [string, RecordOptions])[]): Promise<MessageRecord[]> {
  const records: MessageRecord[] = [];
  let spent = 0;
  for (const [text, options] of texts) {
    const known = CACHE.get(text, options);
    records.push(known ?? (text.length > SLICE ? await onThread(text, options) : recordOf(text, options)));
    spent += known ? 0 : text.length + 256;
    if (spent > SLICE) spent = await nextTurn(0);
  }
  return records;
}

let thread: Worker | undefined;
let idle: NodeJS.Timeout | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** One text at a time, which bounds the memory. The thread ends when it is idle, and gives that back. */
function onThread(text: string, options: RecordOptions): Promise<MessageRecord> {
  const done = queue.then(
    async () => CACHE.get(text, options) ?? keep(detached(text), options, await ask(text, options)),
  );
  queue = done.catch(() => undefined);
  return done;
}

async function ask(text: string, options: RecordOptions): Promise<MessageRecord> {
  clearTimeout(idle);
  thread ??= startThread();
  const worker = thread;
  const end = (): void => {
    thread = undefined;
    void worker.terminate();
  };
  worker.ref();
  worker.postMessage([text, options]);
  try {
    const [record] = await once(worker, "message");
    worker.unref();
    idle = setTimeout(end, THREAD_IDLE_MS).unref();
    return record;
  } catch (error) {
    end();
    throw error;
  }
}

function startThread(): Worker {
  // Only a checkout runs from source, and a checkout has tsx. The parent's flags may not suit a thread.
  const url = JSON.stringify(THREAD.href);
  const load = THREAD.pathname.endsWith(".ts")
    ? `import("tsx/esm/api").then((tsx) => tsx.tsImport(${url}, ${url}))`
    : `import(${url})`;
  return new Worker(load, { eval: true, execArgv: [], resourceLimits: { maxOldGenerationSizeMb: 2048 } });
}
