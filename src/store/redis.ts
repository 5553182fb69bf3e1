import { createHash } from "node:crypto";
import { GatewayError } from "../errors.js";
import type { Keyring } from "./keyring.js";
import type { Connection } from "./redis-connection.js";
import { HistoryBound } from "./redis-history.js";
import { redisLists } from "./redis-lists.js";
import { type Store, type StoreSettings, wholeMs } from "./store.js";

// KEYS holds one key's name under each secret. A write clears them all, so a record never has two copies.
const GET = "return redis.call('MGET', unpack(KEYS))";
const TAKE = "local found = redis.call('MGET', unpack(KEYS)) redis.call('DEL', unpack(KEYS)) return found";
// SET comes first: a full Redis refuses a script only at its first write, and never refuses DEL.
const SET = `
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
for i = 2, #KEYS do if KEYS[i] ~= KEYS[1] then redis.call('DEL', KEYS[i]) end end`;
const SWAP = `local found = redis.call('MGET', unpack(KEYS)) ${SET} return found`;
/** ARGV[3] lists the digests of records that could not be opened, which count as absent. */
const CLAIM = `
for _, record in ipairs(redis.call('MGET', unpack(KEYS))) do
  if record and not string.find(ARGV[3], redis.sha1hex(record), 1, true) then return record end
end ${SET}`;

export function redisStore(connection: Connection, keyring: Keyring, settings: StoreSettings): Store {
  const redis = new HistoryBound(connection, settings);

  async function read(script: string, key: string, ...args: (Buffer | number)[]): Promise<unknown> {
    const records = (await redis.run(script, keyring.names(key), ...args)) as unknown[];
    return records
      .filter((record) => Buffer.isBuffer(record))
      .map((record) => keyring.open(key, record))
      .find((value) => value !== undefined);
  }

  return {
    get: (key) => read(GET, key),
    take: (key) => read(TAKE, key),
    async set(key, value, ttlMs, options) {
      const [names, record] = [keyring.names(key), keyring.seal(key, value)];
      if (options?.rank === "history") await redis.admit(names[0] as string, record.length, wholeMs(ttlMs));
      await redis.run(SET, names, record, wholeMs(ttlMs));
    },
    async claim(key, value, ttlMs) {
      const names = keyring.names(key);
      const record = keyring.seal(key, value);
      const unreadable: string[] = [];
      while (unreadable.length <= names.length) {
        const standing = await redis.run(CLAIM, names, record, wholeMs(ttlMs), unreadable.join());
        if (!Buffer.isBuffer(standing)) return value;
        const opened = keyring.open(key, standing);
        if (opened !== undefined) return opened;
        unreadable.push(createHash("sha1").update(standing).digest("hex"));
      }
      throw new GatewayError("store_unavailable", "The gateway's store keeps giving records that cannot be opened.");
    },
    swap: (key, value, ttlMs) => read(SWAP, key, keyring.seal(key, value), wholeMs(ttlMs)),
    ...redisLists(redis, keyring),
    async ping() {
      await redis.run("return 1", keyring.names("ping"));
    },
    state: () => ({ kind: "redis", full: false }),
    digest: keyring.digest,
    close: async () => connection.close(),
  };
}
