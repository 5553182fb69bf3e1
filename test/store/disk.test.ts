import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { open } from "lmdb";
import { expect, test, vi } from "vitest";
import { defaultDataDir } from "../../src/store/data-dir.js";
import { NoDisk, openStore } from "../../src/store/open.js";
import { tempDir, tempFile } from "../support/cli.js";
import { SECRET } from "../support/redis.js";
import { HOUR } from "./support.js";

const BOUNDS = { max: 9, ttlMs: HOUR };

async function using(options, work) {
  const store = await openStore(options);
  return Promise.resolve(work(store)).finally(() => store.close());
}

test("is private to its user, shows no key and no value, and opens again", async () => {
  const dataDir = tempDir();
  const folder = join(dataDir, "store");
  mkdirSync(folder, { mode: 0o777 });
  const digest = await using({ dataDir }, async (store) => {
    await store.set("response:resp_1", "the Q3 ledger", HOUR);
    await store.append("list", [{ id: "e", time: Date.now(), value: "another ledger" }], BOUNDS);
    return store.digest("a");
  });
  const files = readdirSync(folder).map((name) => join(folder, name));
  expect([folder, ...files].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600, 0o600, 0o600]);
  expect(files.map((path) => readFileSync(path, "latin1")).join()).not.toMatch(/resp_1|ledger/);
  await using({ dataDir }, async (store) => {
    expect([await store.get("response:resp_1"), await store.entry("list", "e")]).toEqual([
      "the Q3 ledger",
      "another ledger",
    ]);
    expect(store.digest("a")).toBe(digest);
  });
});

test("loses nothing when the operator brings a secret, and with one from the start writes none down", async () => {
  const [dataDir, other] = [tempDir(), tempDir()];
  await using({ dataDir }, (store) => store.set("key", 1, HOUR));
  expect(await using({ dataDir, secret: SECRET }, (store) => store.get("key"))).toBe(1);
  await using({ dataDir: other, secret: SECRET }, (store) => store.set("key", 1, HOUR));
  expect(readdirSync(join(other, "store"))).not.toContain("secret");
});

test("does not open as if it were empty when its secret is missing", async () => {
  const dataDir = tempDir();
  await using({ dataDir, secret: SECRET }, (store) => store.set("key", 1, HOUR));
  const error = await openStore({ dataDir }).catch((thrown) => thrown);
  expect([error.message, error instanceof NoDisk]).toEqual([expect.stringContaining("Set FIREBREAK_SECRET"), false]);
  expect(await using({ dataDir, secret: SECRET }, (store) => store.get("key"))).toBe(1);
});

test("gives a transient record only to the run that wrote it", async () => {
  const dataDir = tempDir();
  const read = async (store) => [await store.get("turn"), await store.entry("list", "e")];
  await using({ dataDir, runSecret: SECRET }, async (store) => {
    await store.set("turn", "content", HOUR, { transient: true });
    await store.append("list", [{ id: "e", time: Date.now(), value: "whole", transient: { left: "bare" } }], BOUNDS);
  });
  expect(await using({ dataDir, runSecret: SECRET }, read)).toEqual(["content", "whole"]);
  expect(await using({ dataDir }, read)).toEqual([undefined, "bare"]);
});

test("keeps its file near its bound, and gives up history first and approvals last", async () => {
  const [dataDir, maxBytes, onEvict] = [tempDir(), 4 * 2 ** 20, vi.fn()];
  const text = (bytes) => randomBytes(bytes / 2).toString("hex");
  await using({ dataDir, maxBytes, onEvict }, async (store) => {
    await store.set("approval", 1, 60_000, { rank: "approval" });
    for (let at = 0; at < 100; at++) await store.set(`past ${at}`, text(10_000), HOUR + at, { rank: "history" });
    for (let at = 0; at < 100; at++)
      await store.append("list", [{ id: `e${at}`, time: Date.now(), value: text(20_000) }], { max: 999, ttlMs: HOUR });
    for (let round = 0; round < 24; round++) {
      await Promise.all(
        Array.from({ length: 100 }, (_, at) => store.set(`turn ${round} ${at}`, text(at % 2 ? 600 : 14_000), HOUR)),
      );
      // Pages are used again only once they are flushed.
      await sleep(280);
    }
    expect([await store.entry("list", "e0"), await store.entry("list", "e99")].map(Boolean)).toEqual([false, true]);
    const kept = await Promise.all(["past 0", "turn 0 0", "turn 23 99", "approval"].map((key) => store.get(key)));
    expect(kept.map(Boolean)).toEqual([false, false, true, true]);
  });
  expect([...new Set(onEvict.mock.calls.map(([kind]) => kind))]).toEqual(["history", "decisions", "records"]);
  // Of 20 MB that were written.
  expect(statSync(join(dataDir, "store/data.mdb")).size).toBeLessThan(4 * maxBytes);
});

test("removes what has expired, and leaves a later version's files alone", async () => {
  const dataDir = tempDir();
  await using({ dataDir }, async (store) => {
    await store.set("brief", 1, 1);
    await store.append("list", [{ id: "e", time: Date.now(), value: 1 }], { max: 9, ttlMs: 200 });
  });
  await sleep(200);
  await using({ dataDir }, () => sleep(20));
  const database = open({ path: join(dataDir, "store") });
  expect(["rows", "lists"].map((name) => database.openDB(name).getKeysCount())).toEqual([0, 0]);
  await database.openDB("meta").put("version", 2);
  await database.close();
  await expect(openStore({ dataDir })).rejects.toThrow("written by a later Firebreak");
});

test("says why a folder cannot hold it, and follows XDG_STATE_HOME", async () => {
  await expect(openStore({ dataDir: tempFile("file", "") })).rejects.toBeInstanceOf(NoDisk);
  expect(defaultDataDir({ XDG_STATE_HOME: "/state" })).toBe("/state/firebreak");
});
