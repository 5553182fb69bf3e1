import { randomBytes } from "node:crypto";
import { InputError, messageOf } from "../errors.js";
import { prepareFolder } from "./data-dir.js";
import { createKeyring } from "./keyring.js";
import { memoryStore } from "./memory.js";
import { parseRedisUrl } from "./redis-url.js";
import type { Store, StoreSettings } from "./store.js";

interface StoreOptions extends StoreSettings {
  /** It comes before `dataDir`. With neither, records stay in this process. */
  readonly redis?: string;
  readonly dataDir?: string;
  /** FIREBREAK_SECRET. */
  readonly secret?: string;
  /** For transient records on disk. The workers of one gateway share it. Default: a new one. */
  readonly runSecret?: string;
}

/** The folder cannot be used, so the caller may go on without it. */
export class NoDisk extends InputError {}

export function newSecret(): string {
  return randomBytes(32).toString("hex");
}

/** Throws `InputError` unless the store can be used now. Each database is loaded only by a start that uses it. */
export async function openStore(options: StoreOptions = {}): Promise<Store> {
  const { redis, dataDir, secret = "", onError } = options;
  if (!redis) return dataDir ? openDisk(dataDir, options) : memoryStore(options);
  const address = parseRedisUrl(redis);
  const keyring = createKeyring(secret);
  const [{ connect }, { redisStore }] = await Promise.all([import("./redis-connection.js"), import("./redis.js")]);
  return redisStore(await connect(address, onError), keyring, options);
}

async function openDisk(dataDir: string, options: StoreOptions): Promise<Store> {
  try {
    const { folder, secret } = prepareFolder(dataDir, options.secret ?? "");
    const keyrings = { lasting: createKeyring(secret), transient: createKeyring(options.runSecret ?? newSecret()) };
    return (await import("./disk.js")).diskStore(folder, keyrings, options);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new NoDisk(`${dataDir} cannot hold the store (${messageOf(error)}).`);
  }
}
