import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { hasRedis, SECRET, startCluster, startRedis } from "../support/redis.js";
import { HOUR, opened } from "./support.js";

const NEXT = "the secret that takes the first one's place";
const EVENTUALLY = { timeout: 30_000 };
const race = (stores, act) =>
  Promise.all(Array.from({ length: 24 }, (_, turn) => act(stores[turn % stores.length], turn)));

async function expectOneWinner(stores, key) {
  const standing = await race(stores, (store, turn) => store.claim(key, { turn }, HOUR));
  expect(new Set(standing.map(({ turn }) => turn)).size).toBe(1);
  const taken = await race(stores, (store) => store.take(key));
  expect(taken.filter((value) => value !== undefined)).toEqual([standing[0]]);
}

function startDisk() {
  const dataDir = mkdtempSync(join(tmpdir(), "firebreak-"));
  return { url: { dataDir }, stop: () => rmSync(dataDir, { recursive: true }) };
}

describe.for([
  ["memory", undefined],
  ["disk", startDisk],
  ["Redis", startRedis],
  ["Redis Cluster", startCluster],
])("%s", ([, start]) => {
  const isRedis = Boolean(start) && start !== startDisk;
  const shared = Boolean(start) && (hasRedis || !isRedis);
  let server = null;
  beforeAll(async () => {
    if (shared) server = await start();
  });
  afterAll(() => server?.stop());

  describe.skipIf(start && !shared)("as a store", () => {
    test("gives back JSON as it was written, under any key", async () => {
      const store = await opened(server?.url);
      const values = [null, false, 0, "", "lone \ud800 📎\0", { a: [1, { b: null }] }, "x".repeat(1_000_000)];
      for (const [index, value] of values.entries()) {
        const key = `{${index}} é\r\n`;
        expect(await store.get(key)).toBeUndefined();
        await store.set(key, "replaced", HOUR);
        await store.set(key, value, HOUR);
        expect(await store.claim(key, "late", HOUR)).toEqual(value);
        expect([await store.get(key), await store.take(key), await store.get(key)]).toEqual([value, value, undefined]);
      }
    });

    test("shows each of several swappers another predecessor", async () => {
      const store = await opened(server?.url);
      const replaced = await race([store], (each, turn) => each.swap("swapped", turn, HOUR));
      expect(new Set([...replaced, await store.get("swapped")]).size).toBe(25);
    });

    test("keeps the newest entries of a list in order of time, each until it expires", async () => {
      const store = await opened(server?.url);
      const now = Date.now();
      const entries = (...ages) => ages.map((age) => ({ id: `e${age}`, time: now - age, value: { age } }));
      const ages = (page) => page.map(({ value }) => value.age);
      await store.append("list", entries(2, 4, 2 * HOUR), { max: 3, ttlMs: HOUR });
      expect(ages(await store.page("list", 9))).toEqual([2, 4]);
      await store.append("list", entries(1, 3, 2), { max: 3, ttlMs: HOUR });
      const first = await store.page("list", 2);
      expect([ages(first), ages(await store.page("list", 2, first[1].position))]).toEqual([[1, 2], [3]]);
      expect([await store.entry("list", "e3"), await store.entry("list", "e4")]).toEqual([{ age: 3 }, undefined]);
      await store.append("brief", entries(0), { max: 3, ttlMs: Date.now() - now + 50 });
      await expect.poll(() => store.entry("brief", "e0")).toBeUndefined();
      await expect(store.ping()).resolves.toBeUndefined();
    });

    test.runIf(start)("reads a list across a rotation of the secret", async () => {
      const secrets = [SECRET, `${NEXT},${SECRET}`];
      const stores = await Promise.all(secrets.map((secret) => opened(server.url, { secret })));
      for (const [index, store] of stores.entries()) {
        await store.append("rotated", [{ id: `e${index}`, time: Date.now(), value: index }], { max: 9, ttlMs: HOUR });
      }
      expect((await stores[1].page("rotated", 9)).map(({ value }) => value)).toEqual([1, 0]);
      expect(await stores[1].entry("rotated", "e0")).toBe(0);
    });

    test("gives a text one digest, which a store with another secret does not share", async () => {
      const [store, other] = [await opened(server?.url), await opened(server?.url, { secret: NEXT })];
      expect(store.digest("a")).toMatch(/^[0-9a-f]{64}$/);
      expect(new Set([store.digest("a"), store.digest("a"), store.digest("b"), other.digest("a")]).size).toBe(3);
    });

    test("keeps history within its bound, the oldest going first, and no other record goes with it", async () => {
      const onEvict = vi.fn();
      const store = await opened(server?.url, { maxHistoryBytes: 200_000, onEvict });
      await store.set("turn", 1, HOUR);
      for (let at = 0; at < 40; at++) await store.set(`past ${at}`, "x".repeat(10_000), HOUR + at, { rank: "history" });
      const kept = await Promise.all(["past 0", "past 39", "turn"].map((key) => store.get(key)));
      expect(kept.map(Boolean)).toEqual([false, true, true]);
      expect(onEvict).toHaveBeenCalledWith("history", expect.any(Number));
    });

    test("keeps its own copy of a value", async () => {
      const store = await opened(server?.url);
      const value = [1];
      await store.set("copy", value, HOUR);
      value.push(2);
      (await store.get("copy")).push(3);
      expect(await store.get("copy")).toEqual([1]);
    });

    test("lets one of many claim a key, and one take it", async () => {
      const store = await opened(server?.url);
      await expectOneWinner([store, shared ? await opened(server.url) : store], "raced");
    });

    test.each([0, 20.5])("frees a key after %d ms", async (ttl) => {
      const store = await opened(server?.url);
      const keys = [`set ${ttl}`, `claimed ${ttl}`];
      await store.set(keys[0], 1, ttl);
      await store.claim(keys[1], 1, ttl);
      for (const key of keys) await expect.poll(() => store.get(key), EVENTUALLY).toBeUndefined();
      expect(await store.claim(keys[1], 2, HOUR)).toBe(2);
    });
  });

  if (!start) return;
  describe.skipIf(!shared)("between replicas", () => {
    const under = (...secrets) => opened(server.url, { secret: secrets.join(" , ") });

    test.each([
      ["adding a secret", [SECRET], [SECRET, NEXT]],
      ["putting it first", [SECRET, NEXT], [NEXT, SECRET]],
      ["dropping the old one", [NEXT, SECRET], [NEXT]],
    ])("stays one store while %s", async (step, before, after) => {
      const stores = [await under(...before), await under(...after)];
      for (const [one, other] of [stores, stores.toReversed()]) {
        await expectOneWinner([one, other], step);
        await one.set(step, "stale", HOUR);
        expect(await other.claim(step, "late", HOUR)).toBe("stale");
        await other.set(step, "fresh", HOUR);
        expect([await one.take(step), await other.take(step)]).toEqual(["fresh", undefined]);
      }
    });

    test("agrees on a digest while the first secret is the same", async () => {
      expect((await under(SECRET, NEXT)).digest("a")).toBe((await under(SECRET)).digest("a"));
    });

    test("forgets what a retired secret wrote", async () => {
      await (await under(SECRET)).set("retired", 1, HOUR);
      expect(await (await under(NEXT, SECRET, NEXT)).get("retired")).toBe(1);
      expect(await (await under(NEXT)).get("retired")).toBeUndefined();
    });

    test.runIf(isRedis)("refuses while Redis is down, reports that once, and works when it returns", async () => {
      const onError = vi.fn();
      const store = await opened(server.url, { onError });
      const nodes = server.nodes ?? [server];
      await Promise.all(nodes.map((node) => node.kill()));
      for (const method of ["get", "set", "claim", "take"]) {
        await expect(store[method]("outage", 1, HOUR)).rejects.toMatchObject({ code: "store_unavailable" });
      }
      expect(store.digest("outage")).toHaveLength(64);
      expect(onError).toHaveBeenCalledOnce();
      await Promise.all(nodes.map((node) => node.start()));
      await expect.poll(() => store.claim("outage", 2, HOUR), EVENTUALLY).toBe(2);
    });

    test.runIf(isRedis)("gives up on a Redis that hangs, and works when it wakes", async () => {
      const store = await opened(server.url);
      const nodes = server.nodes ?? [server];
      await vi.waitFor(() => store.set("hang", 1, HOUR), EVENTUALLY);
      for (const node of nodes) node.signal("SIGSTOP");
      await expect(store.get("hang")).rejects.toMatchObject({ code: "store_unavailable" });
      for (const node of nodes) node.signal("SIGCONT");
      await expect.poll(() => store.get("hang"), EVENTUALLY).toBe(1);
    });
  });
});
