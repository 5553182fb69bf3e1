import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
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

  test("a full Redis refuses writes and still gives reads", async () => {
    const store = await opened(redis.url);
    await store.set("kept", 1, HOUR);
    await redis.call("config", "set", "maxmemory", 1);
    onTestFinished(() => redis.call("config", "set", "maxmemory", 0));
    await expect(store.set("more", 2, HOUR)).rejects.toMatchObject({ code: "store_unavailable" });
    expect(await store.get("kept")).toBe(1);
  });
});
