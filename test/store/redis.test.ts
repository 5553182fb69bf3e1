import { Redis } from "ioredis";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { hasRedis, startRedis } from "../support/redis.js";
import fixed from "./record-v1.json" with { type: "json" };
import { HOUR, opened } from "./support.js";

const RECORD = Buffer.from(fixed.record, "base64");

describe.skipIf(!hasRedis)("what Redis holds", () => {
  let redis = null;
  beforeAll(async () => {
    redis = await startRedis();
  });
  beforeEach(() => redis.call("flushall"));
  afterAll(() => redis.stop());

  test("shows no key and no value, differs at each write, and expires", async () => {
    const store = await opened(redis.url);
    const records = [];
    for (const method of ["claim", "set"]) {
      await store[method]("response:resp_1", "the Q3 ledger", HOUR);
      expect((await redis.call("keys", "*")).map(String)).toEqual([fixed.name]);
      expect(await redis.call("pttl", fixed.name)).toBeGreaterThan(0);
      records.push(await redis.call("get", fixed.name));
    }
    expect(`${fixed.name}${records}`).not.toMatch(/resp_1|ledger/);
    expect(records[0]).not.toEqual(records[1]);
  });

  test("a version 1 record stays readable", async () => {
    await redis.call("set", fixed.name, RECORD);
    expect(await (await opened(redis.url)).get(fixed.key)).toEqual(fixed.value);
  });

  test("an unknown version, a changed byte or a cut reads as absent, and can be claimed over", async () => {
    const store = await opened(redis.url);
    const changed = [0, 1, 20, RECORD.length - 1].map((at) => RECORD.map((byte, i) => (i === at ? byte ^ 3 : byte)));
    for (const record of [...changed, ...[0, 1, 21, -1].map((end) => RECORD.subarray(0, end))]) {
      await redis.call("set", fixed.name, record);
      expect(await store.get(fixed.key)).toBeUndefined();
      const standing = await Promise.all([1, 2].map((value) => store.claim(fixed.key, value, HOUR)));
      expect([...standing, await store.get(fixed.key)]).toEqual([1, 1, 1]);
    }
  });

  test("a record that is moved to another key reads as absent", async () => {
    const store = await opened(redis.url);
    await store.set("other", 1, HOUR);
    const [name] = await redis.call("keys", "*");
    await redis.call("set", name, RECORD);
    expect(await store.get("other")).toBeUndefined();
  });

  test("history that fills Redis makes way for approvals and turn records", async () => {
    const [onError, onEvict] = [vi.fn(), vi.fn()];
    const store = await opened(redis.url, { onError, onEvict });
    await store.set("turn", 1, HOUR);
    await redis.call("config", "set", "maxmemory", "6mb");
    onTestFinished(() => redis.call("config", "set", "maxmemory", 0));
    for (let round = 0; round < 40; round++) {
      const past = (at) => store.set(`past ${round} ${at}`, "x".repeat(60_000), HOUR, { rank: "history" });
      await Promise.all([0, 1, 2, 3, 4].map(past));
      expect(await store.claim(`approval ${round}`, "y".repeat(5000), HOUR)).toHaveLength(5000);
    }
    const kept = await Promise.all(["past 0 0", "past 39 4", "turn", "approval 0"].map((key) => store.get(key)));
    expect(kept.map(Boolean)).toEqual([false, true, true, true]);
    expect([onEvict.mock.calls[0][0], onError.mock.calls]).toEqual(["history", []]);
  });

  test("every script has a key, and touches only those that it declares", async () => {
    const watcher = new Redis(redis.port, "127.0.0.1", { lazyConnect: true });
    const monitor = await watcher.monitor();
    onTestFinished(() => [monitor, watcher].forEach((each) => void each.disconnect()));
    const seen = [];
    monitor.on("monitor", (_, command, source) => seen.push({ command, source }));
    const store = await opened(redis.url, { maxHistoryBytes: 1000 });
    const entries = [1, 2, 3].map((at) => ({ id: `e${at}`, time: Date.now() - at, value: at }));
    await store.append("list", entries, { max: 2, ttlMs: HOUR });
    await Promise.all([store.page("list", 5), store.entry("list", "e1"), store.claim("a", 1, HOUR), store.ping()]);
    for (const key of ["b", "c"]) await store.set(key, "x".repeat(600), HOUR, { rank: "history" });
    await redis.call("echo", "done");
    await vi.waitUntil(() => seen.some(({ command }) => command[0] === "echo"));

    let declared = [];
    for (const { command, source } of seen) {
      if (command[0] === "eval") declared = command.slice(3, 3 + Number(command[2]));
      if (command[0] === "eval" || source === "lua") expect(declared).toContain(command[source === "lua" ? 1 : 3]);
    }
    expect(seen.filter(({ command }) => command[0] === "DEL")).toHaveLength(2);
  });

  test("a full Redis refuses writes and still gives reads", async () => {
    const store = await opened(redis.url);
    await store.set("kept", 1, HOUR);
    await redis.call("config", "set", "maxmemory", 1);
    onTestFinished(() => redis.call("config", "set", "maxmemory", 0));
    await expect(store.set("more", 2, HOUR)).rejects.toMatchObject({ code: "store_unavailable" });
    expect(await store.get("kept")).toBe(1);
  });
});
