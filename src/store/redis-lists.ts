import type { Keyring } from "./keyring.js";
import type { Connection } from "./redis-connection.js";
import { newest, positionOf, type Store, TIME_DIGITS, wholeMs } from "./store.js";

// A list is a sorted set of positions. Each entry is a key of its own, so that it expires on time with no gateway
// running. That key starts with the list's, and so lies in the same Cluster slot.
const keyAt = (list: string, position: string): string => `${list}:${position.slice(TIME_DIGITS)}`;

/**
 * KEYS: the list, then its new entries. ARGV: the bound, the list's life, then a position, a record and its life for
 * each entry. It gives the positions that are past the bound.
 */
const APPEND = `
for i = 2, #KEYS do
  redis.call('SET', KEYS[i], ARGV[3 * i - 2], 'PX', ARGV[3 * i - 1])
  redis.call('ZADD', KEYS[1], 0, ARGV[3 * i - 3])
end
redis.call('PEXPIRE', KEYS[1], ARGV[2])
return redis.call('ZRANGE', KEYS[1], 0, -1 - ARGV[1])`;

/** KEYS: the list, then the entries. ARGV: their positions. */
const REMOVE = "for i = 2, #KEYS do redis.call('DEL', KEYS[i]) redis.call('ZREM', KEYS[1], ARGV[i - 1]) end";
const POSITIONS = "return redis.call('ZRANGE', KEYS[1], ARGV[2], '-', 'BYLEX', 'REV', 'LIMIT', 0, ARGV[1])";
const READ = "local found = {} for i, key in ipairs(KEYS) do found[i] = redis.call('MGET', key)[1] end return found";

/** Each secret has a list of its own. The first is written, and all are read. */
export function redisLists(redis: Pick<Connection, "run">, keyring: Keyring): Pick<Store, "append" | "entry" | "page"> {
  const names = (list: string): string[] => keyring.names(`list ${list}`);
  const keyOf = (list: string, id: string): string => `list ${list} ${id}`;
  const open = (list: string, id: string, record: unknown): unknown =>
    Buffer.isBuffer(record) ? keyring.open(keyOf(list, id), record) : undefined;
  const keysAt = (list: string, positions: readonly string[]): string[] => positions.map((each) => keyAt(list, each));
  const remove = async (list: string, positions: readonly string[]): Promise<unknown> =>
    positions.length > 0 && redis.run(REMOVE, [list, ...keysAt(list, positions)], ...positions);

  async function pageOf(
    list: string,
    limit: number,
    before?: string,
  ): Promise<{ position: string; record: unknown }[]> {
    const positions = ((await redis.run(POSITIONS, [list], limit, before ? `(${before}` : "+")) as Buffer[]).map(
      String,
    );
    const records = positions.length > 0 ? ((await redis.run(READ, keysAt(list, positions))) as unknown[]) : [];
    await remove(
      list,
      positions.filter((_, at) => !records[at]),
    );
    return positions.map((position, at) => ({ position, record: records[at] }));
  }

  return {
    async append(list, entries, { max, ttlMs }) {
      const now = Date.now();
      const life = wholeMs(ttlMs);
      const [name = ""] = names(list);
      const living = entries.filter(({ time }) => time + life > now);
      const rows = living.flatMap((each) => [
        positionOf(each),
        keyring.seal(keyOf(list, each.id), each.value),
        each.time + life - now,
      ]);
      const over = await redis.run(APPEND, [name, ...keysAt(name, living.map(positionOf))], max, life, ...rows);
      await remove(name, (over as Buffer[]).map(String));
    },
    async entry(list, id) {
      const keys = names(list).map((name) => `${name}:${id}`);
      const records = (await redis.run(READ, keys)) as unknown[];
      return records.map((record) => open(list, id, record)).find((value) => value !== undefined);
    },
    async page(list, limit, before) {
      const rows = (await Promise.all(names(list).map((name) => pageOf(name, limit, before)))).flat();
      return newest([...new Map(rows.map((row) => [row.position, row])).values()], limit).map(
        ({ position, record }) => ({
          position,
          value: open(list, position.slice(TIME_DIGITS), record),
        }),
      );
    },
  };
}
