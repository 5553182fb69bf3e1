import { type Connection, RedisFull } from "./redis-connection.js";
import type { StoreSettings } from "./store.js";

const DEFAULT_MAX_BYTES = 512 * 1024 * 1024;
/** What Redis spends on a key and on its line in the index. */
const BYTES_PER_RECORD = 300;
/** Each time that Redis is full, this share of the history goes, and at least so many bytes. */
const [SHED_SHARE, LEAST_SHED] = [0.125, 256 * 1024];
const MAX_TRIES = 8;

/** A sorted set of "size name" by the time of expiry, and the sum of the sizes. */
const INDEX = ["firebreak:{history}:order:1", "firebreak:{history}:bytes:1"];

/**
 * ARGV: the time, the bound, the share and the least number of bytes to shed, then maybe a new member and its life.
 * It gives the members that must go. ZREM comes first, since a full Redis lets a script go on once it has written.
 */
const TRIM = `
redis.call('ZREM', KEYS[1], '')
local now, total, gone = tonumber(ARGV[1]), tonumber(redis.call('MGET', KEYS[2])[1] or 0), {}
local function size(member) return tonumber(string.match(member, '^%d+')) end
local most = math.min(ARGV[2], total - math.max(total * ARGV[3], ARGV[4]))
if ARGV[5] then most = ARGV[2] - size(ARGV[5]) end
for _ = 1, 5000 do
  local oldest = redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')
  if not oldest[1] then total = 0 break end
  local lives = tonumber(oldest[2]) > now
  if lives and total <= most then break end
  redis.call('ZREM', KEYS[1], oldest[1])
  total = total - size(oldest[1])
  if lives then gone[#gone + 1] = oldest[1] end
end
if ARGV[5] then
  total = total + size(ARGV[5]) * redis.call('ZADD', KEYS[1], now + ARGV[6], ARGV[5])
  redis.call('SET', KEYS[2], total, 'PX', ARGV[6])
  redis.call('PEXPIRE', KEYS[1], ARGV[6])
elseif total == 0 then redis.call('DEL', KEYS[2])
else redis.call('SET', KEYS[2], total, 'KEEPTTL') end
return gone`;

/** Keeps Responses history within its bound, and gives it up for any other write that finds Redis full. */
export class HistoryBound {
  #shedding: Promise<number> | undefined;

  constructor(
    private readonly redis: Connection,
    private readonly settings: StoreSettings,
  ) {}

  /** Makes room for a record that is about to be written. */
  async admit(name: string, bytes: number, ttlMs: number): Promise<void> {
    await this.#trim(`${bytes + BYTES_PER_RECORD} ${name}`, ttlMs);
  }

  async run(...command: Parameters<Connection["run"]>): Promise<unknown> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.redis.run(...command);
      } catch (error) {
        if (!(error instanceof RedisFull)) throw error;
        if (tries < MAX_TRIES && (await this.#shed()) > 0) continue;
        this.redis.report(error);
        throw error;
      }
    }
  }

  /** Writers that fail together share one round. */
  #shed(): Promise<number> {
    this.#shedding ??= this.#trim().finally(() => {
      this.#shedding = undefined;
    });
    return this.#shedding;
  }

  async #trim(...added: (string | number)[]): Promise<number> {
    const { maxHistoryBytes = DEFAULT_MAX_BYTES, onEvict } = this.settings;
    const gone = await this.redis.run(TRIM, INDEX, Date.now(), maxHistoryBytes, SHED_SHARE, LEAST_SHED, ...added);
    const names = (gone as Buffer[]).map((member) => String(member).replace(/^\d+ /, ""));
    await Promise.all(names.map((name) => this.redis.run("redis.call('DEL', KEYS[1])", [name])));
    if (names.length > 0) onEvict?.("history", names.length);
    return names.length;
  }
}
